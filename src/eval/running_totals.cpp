// Totals that go on from where a shorter range with the same top ended, and so keep Excel's order.
#include <algorithm>
#include <bit>

#include "eval/long_calls.hpp"
#include "eval/masks.hpp"
#include "eval/thinning.hpp"
#include "eval/vector_call.hpp"

namespace filldown::kernel {
#include "statistics/conditional.cl"
#include "statistics/totals.cl"
}  // namespace filldown::kernel

namespace filldown::eval {
namespace {

using functions::Conditional;
using functions::Context;
using functions::Fold;

// In scans of the range.
constexpr int price_of_criteria = 8;

VersionDigest running_name(const Function& function) {
  return VersionDigest().add("running").add(std::bit_cast<std::uintptr_t>(&function));
}

// Nothing is kept of a range until it is seen to grow.
struct Growth {
  int first_seen = 0;
  // The rows that the totals cover.
  int done = 0;

  bool reaches(int rows) {
    if (first_seen == 0) first_seen = rows;
    return rows > first_seen && rows >= done;
  }
};

struct Folded : Growth {
  std::array<kernel::Result, functions::max_parts> parts = {};
};

struct Matched {
  int done = 0;
  kernel::Matches matches = {};
};

// The ranges of a call with criteria, if all are columns of one height.
class Criteria {
 public:
  Criteria(const Site& site, const Function& function)
      : site_(site),
        state_(site.walker.state()),
        env_(state_.context().env()),
        method_(*function.method_as<Conditional>()),
        digest_(running_name(function)) {}

  bool bind(std::span<const Operand> arguments) {
    const auto [values, pairs] = split_criteria(method_, arguments);
    if (!add_range(*values)) return false;
    const Context& context = state_.context();
    for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
      if (!add_range(pairs[i])) return false;
      const Value criterion = pairs[i + 1].value();
      const auto split = [&](BodyId part) {
        return context.apply(context.registry.body(part), criterion);
      };
      tests_.push_back({static_cast<int>(split(BodyId::criterion_relation).number),
                        split(BodyId::criterion_operand)});
      identify(state_, pairs[i + 1], digest_);
    }
    return true;
  }

  std::optional<Operand> total() {
    const bool counts = method_.aggregate == kernel::COUNT_MATCHES;
    const auto kept = state_.memory().object<Matched>(digest_.version());
    const int rows = range(0).rows();
    Matched so_far = *kept;
    if (so_far.done == 0 || so_far.done > used_) {
      const auto& [relation, operand] = tests_.front();
      if (counts && tests_.size() == 1 && operand.tag == Tag::number &&
          relation >= kernel::LESS_THAN && relation <= kernel::AT_LEAST) {
        if (auto count = probed_count(site_, ranges_[1], relation, operand.number)) return count;
      }
      so_far = {0, kernel::no_matches(method_.aggregate)};
    }

    const std::optional<std::vector<int>> list = candidates(so_far.done);
    add(list ? Rows::of(*list) : Rows{so_far.done, used_ - so_far.done}, so_far.matches);
    so_far.done = used_;
    *kept = so_far;
    if (used_ < rows) {
      kernel::Matches rest = kernel::no_matches(method_.aggregate);
      add({0, 1, &used_}, rest);
      if (!counts && (rest.count > 0 || rest.error != kernel::OK)) return {};
      so_far.matches.count += rest.count * (rows - used_);
    }
    return from_body(kernel::result_of_matches(method_.aggregate, so_far.matches));
  }

 private:
  struct Test {
    int relation;
    Value operand;
  };

  // The values are first.
  const Series& range(std::size_t index) const { return *series_in(ranges_[index]); }

  bool add_range(const Operand& operand) {
    const Series* const series = tall_in(ranges_.emplace_back(as_series(state_, operand)));
    if (series == nullptr || series->extent.columns > 1 || series->rows() != range(0).rows()) {
      return false;
    }
    used_ = std::max(used_, series->used_rows());
    digest_.add(series->line).add(series->origin);
    return true;
  }

  // The used rows from `first` on that may meet the equalities. Empty for all.
  std::optional<std::vector<int>> candidates(int first) const {
    Equalities equal;
    for (std::size_t i = 0; i < tests_.size() && equal.keys.size() < most_keys; ++i) {
      if (tests_[i].relation != kernel::EQUAL_TO) continue;
      equal.keys.push_back({&range(i + 1), Aspect::key});
      equal.values.push_back(tests_[i].operand);
    }
    if (equal.keys.empty() || used_ - first < price_of_criteria) return {};
    // Rows that were read before pay for the index too, for other criteria will want them.
    const auto index =
        RowIndex::of(site_, {equal.keys.data(), equal.keys.size()}, 0, used_, price_of_criteria);
    if (!index) return {};
    const int origin = equal.keys.front().series->origin;
    std::vector<int> rows;
    for (const int place :
         RowIndex::between(index->find(env_, {equal.values.data(), equal.values.size()}),
                           origin + first, origin + used_)) {
      rows.push_back(place - origin);
    }
    return rows;
  }

  void add(Rows rows, kernel::Matches& matches) const {
    if (rows.count == 0) return;
    SmallVector<Array, 4> cells;
    for (std::size_t i = 0; i < ranges_.size(); ++i)
      cells.push_back(rows_of(site_, range(i), rows));
    for (int row = 0; row < rows.count; ++row) {
      bool passes = true;
      for (std::size_t i = 0; passes && i < tests_.size(); ++i) {
        passes = kernel::satisfies(env_, for_body(cells[i + 1].at(row, 0)), tests_[i].relation,
                                   for_body(tests_[i].operand));
      }
      if (passes)
        kernel::add_match(env_, method_.aggregate, &matches, for_body(cells[0].at(row, 0)));
    }
  }

  const Site& site_;
  CellState& state_;
  kernel::Env env_;
  const Conditional& method_;
  VersionDigest digest_;
  SmallVector<Operand, 4> ranges_;
  SmallVector<Test, 3> tests_;
  int used_ = 0;
};

// A count for each of many criteria. Each new cell looks up the criteria that it may meet.
struct Counted : Growth {
  // Of the used criteria, and of one for all the rest.
  std::vector<double> counts;
  std::vector<int> relations;
  std::vector<Value> operands;
  std::unordered_multimap<std::uint64_t, int> equalities;
  std::vector<int> others;

  bool split(const Site& site, const Series& series) {
    CellState& state = site.walker.state();
    const Context& context = state.context();
    const int size = std::min(series.used_rows() + 1, series.rows());
    const Array criteria = whole(site, series);
    const auto part = [&](BodyId id) {
      return convert(context, context.registry.body(id), criteria);
    };
    const Operand signs = part(BodyId::criterion_relation);
    const Operand values = part(BodyId::criterion_operand);
    std::size_t text = 0;
    for (int i = 0; i < size; ++i) text += scratch_bytes(context, values.array()->at(i, 0));
    if (!state.memory().may_keep_text(text)) return false;
    for (int i = 0; i < size; ++i) {
      relations.push_back(static_cast<int>(signs.array()->at(i, 0).number));
      operands.push_back(context.texts.keep(values.array()->at(i, 0)));
      if (relations[i] == kernel::EQUAL_TO) {
        equalities.emplace(key_code(context.env(), operands[i]), i);
      } else {
        others.push_back(i);
      }
    }
    counts.resize(size);
    state.memory().grow(counts.size() * 8 * sizeof(double));
    return true;
  }

  void add(kernel::Env env, Value cell) {
    const auto count = [&](int i) {
      counts[i] +=
          kernel::satisfies(env, for_body(cell), relations[i], for_body(operands[i])) ? 1 : 0;
    };
    std::ranges::for_each(others, count);
    for (const std::uint64_t code : key_codes(env, cell)) {
      for (auto [at, end] = equalities.equal_range(code); at != end; ++at) count(at->second);
    }
  }
};

}  // namespace

std::optional<Operand> running_fold(const Site& site, const Function& function,
                                    std::span<const Operand> arguments) {
  CellState& state = site.walker.state();
  const Context& context = state.context();
  const bool is_sum = function.method_as<functions::Products>() != nullptr;
  SmallVector<int, functions::max_parts> parts;
  for (const BodyId id : is_sum ? decltype(function.parts){BodyId::sum_of} : function.parts) {
    if (id == BodyId::none) continue;
    const Fold* const fold = context.registry.body(id).method_as<Fold>();
    if (fold == nullptr) return {};
    parts.push_back(fold->part);
  }
  if (parts.empty() || arguments.size() != 1 ||
      (function.parameters[0].fills_arrays && arguments[0].areas() == nullptr)) {
    return {};
  }
  const Operand array = as_series(state, arguments[0]);
  const Series* const series = tall_in(array);
  // A mask would leave a total for each key, so that takes a range that is written to grow.
  const auto grows = [](const Reference& cells) {
    return cells.top.relative != cells.bottom.relative;
  };
  if (series == nullptr || (series->as<Series::Mapped>() != nullptr &&
                            std::ranges::none_of(site.walker.ast().references, grows))) {
    return {};
  }
  const auto kept = state.memory().object<Folded>(
      running_name(function).add(series->line).add(series->origin).version());
  if (!kept->reaches(series->rows())) return {};

  std::optional<Array> fresh = Array(Value{});
  if (kept->done < series->rows()) {
    const Thinned left = thin(site, {&array, 1}, copies_for(context, function), kept->done);
    fresh = left.arrays[0].filled(context.allowance());
    if (!fresh) return {};
  }
  const kernel::Env env = context.env();
  std::array<Value, functions::max_parts> totals;
  std::array<functions::Lane, functions::max_parts> lanes;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    kernel::Result& so_far = kept->parts[i];
    if (kept->done == 0) so_far = kernel::fold_part(env, parts[i], {});
    if (so_far.error == kernel::OK) {
      so_far =
          kernel::fold_range(env, parts[i], fresh->range(), fresh->used_columns(), so_far.number);
    }
    const bool is_checked = so_far.error == kernel::OK && kernel::may_overflow(parts[i]);
    totals[i] = from_body(is_checked ? kernel::checked_total(so_far.number) : so_far);
    lanes[i] = {&totals[i].number, &totals[i].tag};
  }
  kept->done = series->rows();
  return is_sum ? totals[0] : call_body(function, env, std::span(lanes).first(parts.size()));
}

std::optional<Operand> running_matches(const Site& site, const Function& function,
                                       std::span<const Operand> arguments) {
  Criteria criteria(site, function);
  return criteria.bind(arguments) ? criteria.total() : std::nullopt;
}

std::optional<Operand> running_counts(const Site& site, const Function& function,
                                      std::span<const Operand> arguments) {
  const auto* const method = function.method_as<Conditional>();
  if (method == nullptr || method->aggregate != kernel::COUNT_MATCHES || arguments.size() != 2) {
    return {};
  }
  CellState& state = site.walker.state();
  const Context& context = state.context();
  const Area* const area = readable_area(state, arguments[0]);
  const Series* const criteria = tall_in(arguments[1]);
  if (area == nullptr || area->columns > 1 || criteria == nullptr || criteria->extent.columns > 1) {
    return {};
  }
  VersionDigest digest = running_name(function);
  identify(state, functions::Areas({area->sheet, area->row, area->column, 1, 1}, true), digest);
  identify(state, arguments[1], digest);
  const auto kept = state.memory().object<Counted>(digest.version());
  if (!kept->reaches(area->rows) || (kept->counts.empty() && !kept->split(site, *criteria))) {
    return {};
  }
  for (; kept->done < area->rows; ++kept->done) {
    kept->add(context.env(),
              read_cell(context.cells, {area->sheet, area->row + kept->done, area->column}));
  }
  const int used = criteria->used_rows();
  functions::ArrayBuilder builder({criteria->rows(), 1, used}, context.allowance().budget);
  std::copy_n(kept->counts.begin(), used, builder.numbers());
  std::fill_n(builder.tags(), used, Tag::number);
  return std::move(builder).finish(Value::of_number(kept->counts.back()));
}

}  // namespace filldown::eval
