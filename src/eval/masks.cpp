#include "eval/masks.hpp"

#include <algorithm>
#include <cmath>

#include "eval/body_call.hpp"

namespace filldown::eval {
namespace {

using functions::Context;
using functions::Operation;
using Call = Series::Mapped;

constexpr std::size_t most_alternatives = 8;
constexpr Value some_error = Value::of_error(Error::value);

bool is_zero(Value x) { return x.tag == Tag::error || (x.tag != Tag::text && x.number == 0); }

bool is_arithmetic(const Function& function) {
  const Operation what = function.operation;
  return function.id == BodyId::negate ||
         (what >= Operation::add && what <= Operation::subtract_snapped &&
          what != Operation::divide);
}

// Finds the lines that decide whether an expression fails, whatever its single values are. It looks
// into comparisons, arithmetic and IF, and takes any other series as a line.
class Faults {
 public:
  explicit Faults(const Site& site) : site_(site), context_(site.walker.state().context()) {}

  void add(const Operand& operand, Aspect aspect, bool is_strict = false) {
    const Series* const series = tall_in(operand);
    const Call* const call = series != nullptr ? series->as<Call>() : nullptr;
    if (call != nullptr && aspect != Aspect::divisor && look_into(*call, aspect, is_strict)) return;
    factors_ += aspect == Aspect::errors ? 0 : 1;
    if (series == nullptr) return add_values(operand, aspect, is_strict);
    const auto* const numbers = series->as<Series::Progression>();
    if (numbers == nullptr || aspect == Aspect::divisor ||
        std::abs(numbers->start) + std::abs(numbers->step) * 0x1p32 >= huge) {
      lines_.push_back({series, aspect, is_strict});
    }
  }

  bool is_known() const { return !is_unknown_ && factors_ <= most_factors; }

  std::optional<Mask> added_to(Mask mask, Value rejected) const {
    if (!is_known()) return {};
    mask.classes.insert(mask.classes.end(), lines_.begin(), lines_.end());
    mask.rejected = always_fails_ ? some_error : rejected;
    return mask;
  }

 private:
  bool look_into(const Call& call, Aspect aspect, bool is_strict) {
    const bool compares = call.function->operation >= Operation::equal;
    const bool chooses = call.function->id == BodyId::choose_if;
    if (!compares && !chooses && !is_arithmetic(*call.function)) return false;
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      // Whether the fault of a branch counts depends on the condition.
      const bool is_branch = chooses && i > 0;
      const Aspect own = is_branch ? aspect : compares ? Aspect::errors : Aspect::faults;
      add(call.operands[i], own, is_strict || is_branch);
    }
    return true;
  }

  void add_values(Operand operand, Aspect aspect, bool is_strict) {
    const auto look_at = [&](Value x, bool is_everywhere) {
      const Value number = aspect == Aspect::errors ? x : context_.coerce(Kind::number, x);
      const bool fails = number.tag == Tag::error;
      always_fails_ |= fails;
      is_unknown_ |= fails && !is_everywhere;
      if (aspect == Aspect::errors) return;
      // Text may fail as a number and not as a truth, or the other way.
      is_unknown_ |= std::abs(number.number) >= huge || (x.tag == Tag::text && !is_everywhere);
    };
    realise(site_, operand);
    const Array* const row = operand.array();
    if (row == nullptr) return look_at(operand.value(), !is_strict);
    for (int column = 0; column < row->columns(); ++column) look_at(row->at(0, column), false);
  }

  const Site& site_;
  const Context& context_;
  SmallVector<Line, 4> lines_;
  int factors_ = 0;
  bool always_fails_ = false;
  bool is_unknown_ = false;
};

// Selects what either does. False if that is too much to look for.
bool unite(Mask& mask, const Mask& other) {
  mask.alternatives.insert(mask.alternatives.end(), other.alternatives.begin(),
                           other.alternatives.end());
  mask.classes.insert(mask.classes.end(), other.classes.begin(), other.classes.end());
  return mask.alternatives.size() <= most_alternatives;
}

// Selects no less than both do, and has no classes.
Mask intersection(const Mask& a, const Mask& b) {
  if (a.alternatives.size() * b.alternatives.size() > most_alternatives) return {a.alternatives};
  Mask both;
  for (const Equalities& left : a.alternatives) {
    for (const Equalities& right : b.alternatives) {
      Equalities& all = both.alternatives.emplace_back(left);
      for (std::size_t i = 0; i < right.keys.size() && all.keys.size() < most_keys; ++i) {
        all.keys.push_back(right.keys[i]);
        all.values.push_back(right.values[i]);
      }
    }
  }
  return both;
}

class Analysis {
 public:
  explicit Analysis(const Site& site) : site_(site), context_(site.walker.state().context()) {}

  std::optional<Mask> of(const Series& series) const {
    if (const auto* sifted = series.as<Series::Sifted>()) {
      std::optional<Mask> mask = of(sifted->source);
      if (mask) mask->rejected.reset();
      return mask;
    }
    const Call* const call = series.as<Call>();
    if (call == nullptr || series.rows() == 1) return {};
    Masks masks = masks_of({call->operands.data(), call->operands.size()});
    const Operation what = call->function->operation;
    std::optional<Mask> mask;
    if (call->function->id == BodyId::choose_if) mask = of_choice(*call, masks);
    if (what == Operation::multiply) {
      mask = of_product({call->operands.data(), 2}, masks, is_zero);
    }
    if (what == Operation::divide) mask = of_quotient(*call, masks);
    if (!mask) mask = of_any(*call, masks);
    if (!mask && (what == Operation::equal || what == Operation::unequal))
      mask = of_equality(*call);
    return mask;
  }

  using Masks = SmallVector<std::optional<Mask>, 3>;
  Masks masks_of(std::span<const Operand> operands) const {
    Masks masks;
    for (const Operand& operand : operands) masks.push_back(of(operand));
    return masks;
  }

  // A row is rejected if any factor rejects it. Failing that, if all those do that can.
  std::optional<Mask> of_product(std::span<const Operand> factors, const Masks& masks,
                                 const std::function<bool(Value)>& is_void) const {
    std::optional<Mask> any;
    Mask all;
    Faults of_all(site_);
    Faults of_others(site_);
    Value rejected = Value::of_number(0);
    int count = 0;
    for (std::size_t i = 0; i < factors.size(); ++i) {
      if (!rejects(masks[i], is_void)) {
        of_others.add(factors[i], Aspect::faults);
        continue;
      }
      any = any ? intersection(*any, *masks[i]) : *masks[i];
      if (!unite(all, *masks[i])) return {};
      if (masks[i]->rejected->tag == Tag::error) rejected = some_error;
      ++count;
    }
    if (count == 0) return {};
    // A factor that only fails where it rejects does not fail where another rejects.
    if (count > 1 && rejected.tag != Tag::error) {
      for (const Operand& factor : factors) of_all.add(factor, Aspect::faults);
      if (of_all.is_known()) return of_all.added_to(*any, rejected);
    }
    return of_others.added_to(std::move(all), rejected);
  }

 private:
  std::optional<Mask> of(const Operand& operand) const {
    return tall_in(operand) != nullptr ? of(*tall_in(operand)) : std::nullopt;
  }

  static bool rejects(const std::optional<Mask>& mask,
                      const std::function<bool(Value)>& is_void = is_zero) {
    return mask && mask->rejected && is_void(*mask->rejected);
  }

  std::optional<Mask> of_equality(const Call& call) const {
    const bool is_left = tall_in(call.operands[0]) != nullptr;
    const Series* const keys = tall_in(call.operands[is_left ? 0 : 1]);
    const Operand& key = call.operands[is_left ? 1 : 0];
    if (!key.is_value() || keys->extent.columns > 1) return {};
    const Value rejected = Value::of_boolean(call.function->operation == Operation::unequal);
    return Mask{{Equalities{{{keys, Aspect::key}}, {key.value()}}},
                {{keys, Aspect::errors}},
                key.is_error() ? some_error : rejected};
  }

  std::optional<Mask> of_quotient(const Call& call, const Masks& masks) const {
    Faults faults(site_);
    if (rejects(masks[1])) {
      faults.add(call.operands[0], Aspect::faults);
      return faults.added_to(*masks[1], some_error);
    }
    if (!rejects(masks[0]) || tall_in(call.operands[1]) == nullptr) return {};
    faults.add(call.operands[1], Aspect::divisor);
    return faults.added_to(
        *masks[0], masks[0]->rejected->tag == Tag::error ? some_error : Value::of_number(0));
  }

  // What IF makes of a branch in an array, if that is one value.
  std::optional<Value> branch_value(const Call& call, std::size_t branch) const {
    const bool keeps_blanks = context_.dialect().open_formula;
    if (branch == call.operands.size()) return keeps_blanks ? Value{} : Value::of_boolean(false);
    const Operand& given = call.operands[branch];
    if (!given.is_value()) return {};
    const bool is_zero = given.is_empty() || (given.value().tag == Tag::blank && !keeps_blanks);
    return is_zero ? Value::of_number(0) : given.value();
  }

  bool are_same(std::optional<Value> a, std::optional<Value> b) const {
    if (!a || !b || a->tag != b->tag || a->tag == Tag::error) return false;
    return a->tag == Tag::text ? context_.texts.view(a->number) == context_.texts.view(b->number)
                               : a->number == b->number;
  }

  std::optional<Mask> of_choice(const Call& call, const Masks& masks) const {
    const std::optional<Mask>& condition = masks[0];
    // As in IF(a,IF(b,x)), the condition makes no difference where the first branch rejects.
    if (masks[1] && are_same(masks[1]->rejected, branch_value(call, 2))) {
      Mask mask =
          rejects(condition) ? intersection(*condition, *masks[1]) : Mask{masks[1]->alternatives};
      for (const Line& line : masks[1]->classes) {
        mask.classes.push_back({line.series, line.aspect, true});
      }
      Faults faults(site_);
      faults.add(call.operands[0], Aspect::faults);
      if (auto both = faults.added_to(std::move(mask), *masks[1]->rejected)) return both;
    }
    if (!condition || !condition->rejected || condition->rejected->tag == Tag::text) return {};
    Mask mask = *condition;
    if (mask.rejected->tag == Tag::error) return mask;
    const std::size_t branch = mask.rejected->number != 0 ? 1 : 2;
    mask.rejected = branch_value(call, branch);
    if (mask.rejected || tall_in(call.operands[branch]) == nullptr) return mask;
    if (!masks[branch]) {
      mask.classes.push_back({tall_in(call.operands[branch]), Aspect::value});
    } else if (!unite(mask, *masks[branch])) {
      return {};
    }
    return mask;
  }

  // A row is rejected if every operand that has a mask rejects it.
  std::optional<Mask> of_any(const Call& call, const Masks& masks) const {
    const Function& function = *call.function;
    // Others might tell the two zeros apart.
    const bool is_plain = function.operation != Operation::other || call.operands.size() == 1 ||
                          function.general != nullptr;
    if (!is_plain || function.user != nullptr) return {};
    Mask mask;
    SmallVector<Value, 3> values;
    for (std::size_t i = 0; i < masks.size(); ++i) {
      const Operand& operand = call.operands[i];
      if (masks[i] && !unite(mask, *masks[i])) return {};
      if (masks[i] && masks[i]->rejected) values.push_back(*masks[i]->rejected);
      if (operand.is_value()) values.push_back(operand.value());
      if (!masks[i] && tall_in(operand) != nullptr) {
        mask.classes.push_back({tall_in(operand), Aspect::value});
      }
    }
    if (mask.alternatives.empty()) return {};
    if (values.size() == masks.size() && !function.catches_errors &&
        takes_plain_values(function, static_cast<int>(values.size()))) {
      mask.rejected = call_on_values(context_, function, {values.data(), values.size()});
    }
    return mask;
  }

  const Site& site_;
  const Context& context_;
};

}  // namespace

std::optional<Mask> mask_of(const Site& site, const Series& series) {
  return Analysis(site).of(series);
}

std::optional<Mask> joint_mask(const Site& site, std::span<const Operand> arrays,
                               const std::function<bool(Value)>& is_void) {
  const Analysis analysis(site);
  return analysis.of_product(arrays, analysis.masks_of(arrays), is_void);
}

}  // namespace filldown::eval
