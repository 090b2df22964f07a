#include "plan/lower/scans.hpp"

#include <algorithm>
#include <map>

#include "eval/long_calls.hpp"
#include "plan/ir/shape.hpp"
#include "syntax/references.hpp"

namespace filldown::plan {
namespace {

using namespace functions;
using syntax::NodeKind;

// In the order in which one prevails over another.
enum class Form : std::uint8_t {
  small,   // A value, or a few.
  line,    // Long, and the same at each place for every cell: it can be indexed.
  masked,  // Long, and different for each cell only in the rows of an equality.
  dense,   // Long, and different for each cell.
};

struct Guess {
  Form form = Form::small;
  bool varies = false;
  // Of a line.
  Shape shape = Shape::fixed;
  // Only columns have indexes in a memory.
  bool is_flat = false;

  bool is_long() const { return form != Form::small; }
  bool is_fixed_line() const { return form == Form::line && shape == Shape::fixed; }
};
using Guesses = std::vector<Guess>;

enum class Test : std::uint8_t { equality, bound, other };

class Forecast {
 public:
  Forecast(const syntax::Ast& ast, Cell first, Direction direction, bool is_walked)
      : ast_(ast), first_(first), direction_(direction), is_walked_(is_walked) {}

  bool scans() const { return scans_; }

  Guess of(syntax::NodeId id, bool as_array) {
    const auto [place, is_new] = guesses_.try_emplace({id, as_array}, Guess{.varies = true});
    if (!is_new) return place->second;
    // What lies deeper is not worth the stack.
    constexpr int most_depth = 200;
    if (++depth_ <= most_depth) place->second = guess(ast_[id], as_array);
    --depth_;
    return place->second;
  }

 private:
  Guess guess(const syntax::Node& node, bool as_array) {
    if (node.kind < NodeKind::reference) return {};
    if (node.kind == NodeKind::variable) return of(node.index, as_array || node.as_array);
    if (node.kind == NodeKind::reference) {
      const Reference cells = normalised(ast_.references[node.index], first_, direction_);
      // Rows that each read their own row of cells read every cell once.
      if (is_short(cells) || (moves(cells) && height_of(cells) == 1))
        return {.varies = moves(cells)};
      return {Form::line, moves(cells), shape_of(cells),
              height_of(oriented(cells, direction_)) == 1};
    }
    Guesses given;
    for (int i = 0; const syntax::NodeId child : ast_.children(node)) {
      const Kind kind =
          node.kind == NodeKind::call ? parameter_at(*node.function, i++).kind : Kind::array;
      Guess& own = given.emplace_back(of(child, as_array || kind == Kind::array));
      // It is cut to the formula's own row.
      if (!as_array && takes_one_value(kind) && ast_[child].kind == NodeKind::reference &&
          own.is_long()) {
        own = {.varies = true};
      }
    }
    // What a lambda gives is never remembered.
    if (node.kind != NodeKind::call) {
      scans_ |= std::ranges::any_of(given, [](const Guess& x) { return x.form == Form::dense; });
      return {.varies = true};
    }
    const Function& function = *node.function;
    const bool by_element = eval::works_by_element(function) || eval::chooses(function);
    Guess result = by_element ? of_elements(function, given) : of_call(node, given);
    result.varies |= std::ranges::any_of(given, &Guess::varies) || node.child_count == 0 ||
                     (function.is_volatile && !function.finds_cells);
    return result;
  }

  static Guess of_elements(const Function& function, const Guesses& given) {
    Guess result = given.empty() ? Guess{} : std::ranges::max(given, {}, &Guess::form);
    const auto is_masked = [](const Guess& x) { return x.form == Form::masked; };
    const auto is_key = [](const Guess& x) { return !x.is_long() && x.varies; };
    const bool rejects = function.id == BodyId::choose_if
                             ? is_masked(given[0]) || is_masked(given[1])
                             : (function.operation == Operation::multiply ||
                                function.operation == Operation::divide) &&
                                   std::ranges::any_of(given, is_masked);
    if (rejects) result.form = Form::masked;
    // A single condition picks a branch.
    const bool is_mixed =
        std::ranges::any_of(given, is_key) && (!eval::chooses(function) || given[0].is_long());
    if (result.form == Form::line && is_mixed) {
      result.form =
          function.operation == Operation::equal && !result.is_flat ? Form::masked : Form::dense;
    }
    return result;
  }

  Guess of_call(const syntax::Node& node, const Guesses& given) {
    const Function& function = *node.function;
    const bool varies = std::ranges::any_of(given, &Guess::varies);
    if (function.finds_cells) return of_found_cells(node, given, varies);
    if (given.empty()) return {};
    if (function.parameters[0].kind == Kind::reference) {
      return function.id == BodyId::row_numbers ? given[0] : Guess{};
    }
    if (function.id == BodyId::index_into) {
      if (is_always_zero(ast_, ast_.children(node)[1])) return given[0];
      scans_ |= given[0].form > Form::line;
      return {};
    }

    Guesses ranges;
    bool is_mapped = false;
    for (int i = 0; i < node.child_count; ++i) {
      if (!given[i].is_long()) continue;
      takes_one_value(parameter_at(function, i).kind) ? void(is_mapped = true)
                                                      : ranges.push_back(given[i]);
    }
    if (!varies) {
      const bool may_be_long = is_mapped || (function.general != nullptr && !ranges.empty());
      return {may_be_long ? Form::line : Form::small};
    }
    scans_ |= is_mapped || (!ranges.empty() && !is_indexed(node, given, ranges));
    return {};
  }

  // OFFSET, INDIRECT and their kin. Their ranges may be of any size.
  Guess of_found_cells(const syntax::Node& node, const Guesses& given, bool varies) const {
    const std::span<const syntax::NodeId> arguments = ast_.children(node);
    if (node.function->parameters[0].kind != Kind::reference) {
      const bool grows = node.function->id == BodyId::range_operator && varies;
      return {Form::line, varies,
              !grows            ? Shape::fixed
              : given[0].varies ? Shape::sliding
                                : Shape::growing};
    }
    const auto is_small = [&](syntax::NodeId id) {
      return ast_[id].kind < NodeKind::reference &&
             std::abs(ast_[id].value.number) <= short_range_cells;
    };
    if (!given[0].is_long() && std::ranges::all_of(arguments.subspan(3), is_small)) return {};
    const bool slides = given[0].varies || given[1].varies;
    const bool grows = given.size() > 3 && given[3].varies;
    return {Form::line, varies, slides ? Shape::sliding : grows ? Shape::growing : Shape::fixed};
  }

  bool is_indexed(const syntax::Node& node, const Guesses& given, const Guesses& ranges) const {
    const Function& function = *node.function;
    const Function& body = ast_.registry->receiver(function);
    const auto has = [&](Form form) { return std::ranges::count(ranges, form, &Guess::form) > 0; };
    const bool is_flat = std::ranges::any_of(ranges, &Guess::is_flat);
    const bool is_fixed = std::ranges::all_of(ranges, &Guess::is_fixed_line);
    if (body.method_as<Search>() != nullptr || function.id == BodyId::extended_lookup) {
      return !has(Form::dense) && (!is_flat || is_walked_) &&
             test_of(ast_.children(node)[0]) != Test::other;
    }
    if (const auto* method = body.method_as<Conditional>()) {
      return (!is_flat || is_walked_) &&
             are_criteria_indexed(node, given, *method, ranges[0].shape);
    }
    // SUBTOTAL and AGGREGATE hand their ranges to a function that has a number.
    const bool hands_on = function.general != nullptr && function.parameters[0].kind == Kind::whole;
    if (has(Form::masked)) {
      const bool are_paired =
          function.reduction == Reduction::filter || body.method_as<Products>() != nullptr;
      return (hands_on || function.reduction != Reduction::none) &&
             (are_paired || !has(Form::dense));
    }
    if (has(Form::dense)) return false;
    if (is_fixed)
      return hands_on || (body.method_as<OrderStatistic>() != nullptr && function.repeated == 0);
    const bool folds = body.method_as<Fold>() != nullptr || body.method_as<Products>() != nullptr;
    return ((folds && node.child_count == 1) || hands_on) && ranges[0].shape == Shape::growing &&
           !is_flat;
  }

  bool are_criteria_indexed(const syntax::Node& node, const Guesses& given,
                            const Conditional& method, Shape shape) const {
    const std::span<const syntax::NodeId> arguments = ast_.children(node);
    std::vector<std::string> bounded;
    bool has_other = false;
    for (int i = 0; i < node.child_count; ++i) {
      if (parameter_at(*node.function, i).kind != Kind::criterion || !given[i].varies) continue;
      const Test test = test_of(arguments[i]);
      if (test == Test::equality) return true;
      has_other |= test == Test::other;
      bounded.push_back(to_text(ast_, arguments[i - 1], first_));
    }
    if (bounded.empty()) return shape == Shape::fixed || shape == Shape::growing;
    if (has_other || shape != Shape::fixed) return false;
    return is_walked_ ? std::ranges::count(bounded, bounded[0]) == std::ssize(bounded)
                      : !method.adds && node.child_count == 2;
  }

  // By the texts that a criterion or a key is joined from.
  Test test_of(syntax::NodeId id) const {
    Test test = Test::equality;
    const auto look_at = [&](syntax::NodeId part, bool is_first) {
      if (ast_[part].kind != NodeKind::text) return;
      const std::string& text = ast_.texts[ast_[part].index];
      if (is_first && text.find_first_of("<>") == 0) test = std::max(test, Test::bound);
      const bool is_wild = ast_.dialect.patterns != Dialect::Patterns::none &&
                           text.find_first_of("*?") != std::string::npos;
      if (is_wild || (is_first && text.starts_with("<>"))) test = Test::other;
    };
    for (; ast_[id].function != nullptr && ast_[id].function->id == BodyId::join_values;
         id = ast_.children(ast_[id])[0]) {
      look_at(ast_.children(ast_[id])[1], false);
    }
    look_at(id, true);
    return test;
  }

  const syntax::Ast& ast_;
  Cell first_;
  Direction direction_;
  bool is_walked_;
  std::map<std::pair<syntax::NodeId, bool>, Guess> guesses_;
  int depth_ = 0;
  bool scans_ = false;
};

}  // namespace

bool scans_for_each_cell(const syntax::Ast& ast, syntax::NodeId node, Cell first,
                         Direction direction, bool is_walked) {
  Forecast forecast(ast, first, direction, is_walked);
  forecast.of(node, ast.is_array_formula);
  return forecast.scans();
}

}  // namespace filldown::plan
