// The vector form of a total over an array that differs from row to row, as in
// MIN(SQRT((x-X2)^2+(y-Y2)^2)): one loop, in which all rows take each element together. No array is
// made, and each row adds in Excel's order.

#include <algorithm>

#include "functions/calling.hpp"
#include "plan/ir/shape.hpp"
#include "plan/lower/lowering.hpp"
#include "plan/passes/passes.hpp"

namespace filldown::plan {
namespace {

using functions::Fold;
using functions::Kind;
using syntax::NodeKind;

constexpr NodeId most_steps = 400;
// As for any kernel: see schedule.cpp.
constexpr std::size_t most_operands = 40;

// The nodes of a round as steps. An argument is a column with its index for a slot.
Stage stage_of(const Graph& round, std::vector<Carry> carries) {
  Stage stage = {.dialect = round.dialect(), .outputs = round.results, .fits_device = true};
  for (NodeId id = 0; id < round.size(); ++id) {
    const Node& node = round[id];
    Step& step = stage.steps.emplace_back(Step{StepKind::select, node.type});
    step.operands = node.operands;
    if (const auto* call = node.as<op::Call>()) {
      step.kind = StepKind::call;
      step.function = call->function;
      stage.fits_device &= call->function->on_device;
    } else if (const auto* constant = node.as<op::Constant>()) {
      step.kind = StepKind::literal;
      step.literal = constant->value;
    } else if (const auto* argument = node.as<op::Argument>(); argument && argument->index >= 0) {
      step.kind = StepKind::column;
      step.slot = argument->index;
    } else if (argument != nullptr) {
      step.kind = StepKind::literal;
      step.literal = Value::of_number(carries[~argument->index].start);
      carries[~argument->index].step = id;
    }
  }
  stage.carries = std::move(carries);
  return stage;
}

}  // namespace

class Lowering::Loop {
 public:
  Loop(Lowering& lowering, Guard guard)
      : lowering_(lowering),
        graph_(lowering.graph_),
        ast_(lowering.ast_),
        guard_(guard),
        round_(graph_.subject()) {}

  std::optional<NodeId> lower(syntax::NodeId id) {
    const functions::Function& function = *ast_[id].function;
    const bool is_product = function.method_as<functions::Products>() != nullptr;
    const std::span<const syntax::NodeId> arguments = ast_.children(ast_[id]);
    std::vector<const Fold*> folds;
    for (const BodyId part :
         is_product ? decltype(function.parts){BodyId::sum_of} : function.parts) {
      if (part != BodyId::none) folds.push_back(graph_.registry().body(part).method_as<Fold>());
    }
    if (folds.empty() || std::ranges::count(folds, nullptr) > 0 ||
        function.parameters[0].fills_arrays ||
        (!is_product && (arguments.size() > 1 || !ast_.is_array_formula))) {
      return std::nullopt;
    }
    const std::optional<Extent> extent = lowering_.extent_of(arguments[0]);
    const auto has_extent = [&](syntax::NodeId each) {
      return lowering_.extent_of(each) == extent;
    };
    if (!extent || std::min(extent->first, extent->second) > 1 ||
        extent->first * extent->second <= short_range_cells ||
        !std::ranges::all_of(arguments, has_extent)) {
      return std::nullopt;
    }

    NodeId cell = element(arguments[0]);
    for (const syntax::NodeId factor : arguments.subspan(1)) {
      cell =
          round_.call(BodyId::combine_product, {round_.call(BodyId::sum_term, {cell}),
                                                round_.call(BodyId::sum_term, {element(factor)})});
    }
    if (!varies_ || is_refused_ || round_.size() > most_steps || operands_.size() > most_operands ||
        !add_arrays(*extent)) {
      return std::nullopt;
    }
    Operands totals = add_totals(function, folds, cell);
    if (!is_product) return graph_.call(function, std::move(totals));
    if (arguments.size() == 1) return totals[0];
    // SUMPRODUCT gives the first error of the first argument that has one.
    return lowering_.unless_error(totals[0], id, guard_);
  }

 private:
  NodeId argument(NodeId operand, TagSet type) {
    operands_.push_back(operand);
    return round_.add(op::Argument{static_cast<int>(operands_.size()) - 1, type});
  }

  // What an expression gives in one round.
  NodeId element(syntax::NodeId written) {
    const syntax::NodeId id = lowering_.facts_.resolved({written, true}).node;
    if (const auto known = elements_.find(id); known != elements_.end()) return known->second;
    return elements_[id] = new_element(written, id);
  }

  NodeId new_element(syntax::NodeId written, syntax::NodeId id) {
    const syntax::Node& node = ast_[id];
    const bool is_fixed = lowering_.facts_.is_invariant({id, true});
    if (lowering_.extent_of(id) == single) {
      const NodeId value = lowering_.value(written, guard_);
      varies_ |= !is_fixed;
      is_refused_ |= graph_[value].is_recurrent;
      const auto same = std::ranges::find(operands_, value);
      const auto slot = static_cast<int>(same - operands_.begin());
      if (same != operands_.end()) return round_.add(op::Argument{slot, graph_[value].type});
      return argument(value, graph_[value].type);
    }
    if (is_fixed) {
      arrays_.push_back(id);
      return argument(-1, TagSet::any);
    }
    return node.function->general != nullptr ? choice(node) : call(node);
  }

  NodeId converted(NodeId x, Kind kind) {
    // A boolean is its number already.
    if (kind == Kind::number && filldown::within(round_[x].type, TagSet::boolean | TagSet::error))
      return x;
    const functions::Function* const coercion = graph_.registry().coercion(kind);
    return coercion != nullptr ? round_.call(*coercion, {x}) : x;
  }

  NodeId call(const syntax::Node& node) {
    const functions::Function& function = *node.function;
    const std::span<const syntax::NodeId> arguments = ast_.children(node);
    if (function.id == BodyId::power && ast_[arguments[1]].value == Value::of_number(2) &&
        ast_[arguments[1]].kind == NodeKind::constant) {
      const NodeId base = converted(element(arguments[0]), Kind::number);
      return round_.call(BodyId::multiply, {base, base});
    }
    // The evaluator finds the rows of an equality through an index.
    if (function.operation == functions::Operation::equal) {
      const auto is_fixed_array = [&](syntax::NodeId id) {
        return lowering_.extent_of(id) != single && lowering_.facts_.is_invariant({id, true});
      };
      const auto is_single = [&](syntax::NodeId id) { return lowering_.extent_of(id) == single; };
      is_refused_ |= std::ranges::any_of(arguments, is_fixed_array) &&
                     std::ranges::any_of(arguments, is_single);
    }
    Operands operands;
    bind_arguments(
        function, node.child_count,
        [&](int i) { return ast_[arguments[i]].kind == NodeKind::missing; },
        [&](const functions::Parameter& parameter, int i) {
          operands.push_back(converted(element(arguments[i]), parameter.kind));
        },
        [&](const functions::Parameter& parameter) {
          operands.push_back(converted(round_.constant(fallback_of(parameter)), parameter.kind));
        },
        [&](Kind) { is_refused_ = true; });
    is_refused_ |= function.parts[0] != BodyId::none;
    return round_.call(function, std::move(operands));
  }

  // IF or IFERROR, as in `choose_elements` of control.cpp.
  NodeId choice(const syntax::Node& node) {
    const std::span<const syntax::NodeId> arguments = ast_.children(node);
    const bool keeps_blanks = graph_.dialect().open_formula;
    const auto branch = [&](std::size_t i) {
      if (i == arguments.size())
        return round_.constant(keeps_blanks ? Value{} : Value::of_boolean(false));
      if (ast_[arguments[i]].kind == NodeKind::missing) return round_.number(0);
      const NodeId x = element(arguments[i]);
      return keeps_blanks ? x : round_.call(BodyId::classic_key, {x});
    };
    const bool is_if = node.function->id == BodyId::choose_if;
    const NodeId first = element(arguments[0]);
    const NodeId condition =
        is_if ? converted(first, Kind::logical) : round_.call(BodyId::is_error, {first});
    const NodeId then = branch(1);
    return round_.select(condition, then, branch(is_if ? 2 : 0));
  }

  // False unless each is seen as a column.
  bool add_arrays(Extent extent) {
    const bool is_turned = lowering_.turn_of(arrays_).is_worthwhile;
    const bool is_upright = lowering_.direction_ == Direction::across && !is_turned;
    if ((is_upright ? extent.first : extent.second) > 1) return false;
    for (const syntax::NodeId array : arrays_) {
      const std::optional<NodeId> range = lowering_.range(array, guard_, Kind::array, is_turned);
      if (!range) return false;
      *std::ranges::find(operands_, -1) = *range;
    }
    return true;
  }

  // The term of a choice is the choice of their terms, which leaves numbers alone to choose among.
  // A count passes over a condition that fails, unless another part gives that error anyway.
  NodeId term_of(const Fold& fold, NodeId cell, bool is_alone) {
    const Node node = round_[cell];
    if (node.as<op::Select>() != nullptr && !(is_alone && fold.term == BodyId::count_term)) {
      const NodeId then = term_of(fold, node.operands[1], is_alone);
      return round_.select(node.operands[0], then, term_of(fold, node.operands[2], is_alone));
    }
    return round_.call(fold.term,
                       {fold.is_inclusive ? round_.call(BodyId::inclusively, {cell}) : cell});
  }

  Operands add_totals(const functions::Function& function, std::span<const Fold* const> folds,
                      NodeId cell) {
    std::vector<Carry> carries;
    for (const Fold* const fold : folds) {
      const int index = static_cast<int>(carries.size());
      const NodeId so_far = round_.add(op::Argument{~index, TagSet::number | TagSet::error});
      // MIN asks only whether there is any number, which soon stops changing.
      const bool is_any = function.id == BodyId::extreme_or_zero && index == 1;
      round_.results.push_back(round_.call(is_any ? BodyId::combine_max : fold->combine,
                                           {so_far, term_of(*fold, cell, folds.size() == 1)}));
      carries.push_back({0, fold->identity});
    }
    const auto stage = std::make_shared<const Stage>(
        stage_of(rewrite(merge_common(narrow_types(round_)), unchanged), std::move(carries)));
    Operands totals;
    for (const Fold* const fold : folds) {
      const NodeId total = graph_.add(op::Loop{stage, static_cast<int>(totals.size())}, operands_);
      const bool is_checked = fold->checked_combine != BodyId::none;
      totals.push_back(is_checked ? graph_.call(BodyId::checked_total, {total}) : total);
    }
    return totals;
  }

  Lowering& lowering_;
  Graph& graph_;
  const syntax::Ast& ast_;
  Guard guard_;
  // One round. Its arguments are the operands, and from -1 down the totals so far.
  Graph round_;
  // An array's is -1 until it is known whether they are turned.
  Operands operands_;
  std::vector<syntax::NodeId> arrays_;
  std::map<syntax::NodeId, NodeId> elements_;
  bool varies_ = false;
  bool is_refused_ = false;
};

std::optional<NodeId> Lowering::fused_loop(syntax::NodeId id, Guard guard) {
  return graph_.subject().has_loops ? Loop(*this, guard).lower(id) : std::nullopt;
}

std::optional<Lowering::Extent> Lowering::extent_of(syntax::NodeId written, int depth) {
  constexpr int most_depth = 32;
  const syntax::NodeId id = facts_.resolved({written, true}).node;
  if (depth > most_depth) return std::nullopt;
  if (const auto known = extents_.find(id); known != extents_.end()) return known->second;
  return extents_[id] = new_extent(id, depth);
}

std::optional<Lowering::Extent> Lowering::new_extent(syntax::NodeId id, int depth) {
  // An index copies its ranges.
  constexpr std::int64_t most_cells = std::int64_t{4} * max_rows;
  const syntax::Node& node = ast_[id];
  if (node.kind <= NodeKind::missing) return single;
  if (const std::optional<Reference> cells = reference_at(id)) {
    if (is_one_cell(*cells)) return single;
    if (moves(*cells) || cell_count(*cells) > most_cells) return std::nullopt;
    return Extent(height_of(*cells).value_or(0), width_of(*cells));
  }
  if (node.kind != NodeKind::call || node.function->is_volatile) return std::nullopt;
  const functions::Function& function = *node.function;
  const std::span<const syntax::NodeId> arguments = ast_.children(node);
  if (function.id == BodyId::row_numbers && direction_ == Direction::down) {
    if (arguments.empty()) return single;
    const std::optional<Extent> cells =
        reference_at(arguments[0]) ? extent_of(arguments[0]) : std::nullopt;
    return cells && (cells == single || cells->first > 1) ? std::optional(Extent(cells->first, 1))
                                                          : std::nullopt;
  }
  const bool chooses = function.id == BodyId::choose_if || function.id == BodyId::choose_iferror;
  if (function.general != nullptr && !chooses) return std::nullopt;

  Extent extent = single;
  bool has_range = false;
  for (int i = 0; i < node.child_count; ++i) {
    if (!chooses && !takes_one_value(parameter_at(function, i).kind)) {
      if (!reference_at(arguments[i])) return std::nullopt;
      has_range = true;
      continue;
    }
    const std::optional<Extent> own = extent_of(arguments[i], depth + 1);
    if (!own || (*own != single && extent != single && *own != extent)) return std::nullopt;
    // A single condition picks one branch, whole.
    if (*own != single && extent == single && chooses && i > 0) return std::nullopt;
    if (*own != single) extent = *own;
  }
  return has_range && extent != single && !facts_.is_invariant({id, true}) ? std::nullopt
                                                                           : std::optional(extent);
}

}  // namespace filldown::plan
