// The vector forms of INDEX and XLOOKUP, for where one value is wanted of them.

#include "plan/lowering.hpp"
#include "plan/selections.hpp"
#include "plan/shape.hpp"

namespace filldown::plan {

using functions::Kind;
using syntax::NodeKind;

NodeId Lowering::number_argument(const syntax::Node& call, int index, Guard guard) {
  const functions::Parameter& parameter = parameter_at(*call.function, index);
  const std::span<const syntax::NodeId> arguments = ast_.children(call);
  const bool is_absent =
      index >= call.child_count ||
      (parameter.empty_is_absent && ast_[arguments[index]].kind == NodeKind::missing);
  return is_absent ? graph_.number(parameter.fallback)
                   : converted(arguments[index], guard, Kind::number);
}

// The formula's own row or column, counted from the first of a range.
NodeId Lowering::own_place(Coordinate first, Direction axis) {
  if (first.relative) return graph_.number(-first.index);
  if (axis != direction_) return graph_.number(position_of(first_, axis) - first.index);
  return graph_.call("combine_sum", {graph_.add(op::Position{}), graph_.number(-first.index)});
}

std::optional<NodeId> Lowering::indexed(const syntax::Node& call, Guard guard,
                                        Conversion for_list) {
  const syntax::NodeId source = ast_.children(call)[0];
  const syntax::Node& defined = ast_[facts_.resolved({source, true}).node];
  const std::optional<Reference> cells = reference_at(source);
  const bool is_array = defined.kind == NodeKind::array ||
                        (defined.kind == NodeKind::call && defined.function->general == nullptr);
  if (call.child_count > 3 || (!cells && !is_array)) return std::nullopt;
  const std::optional<NodeId> table = range(source, guard, Kind::array, false);
  if (!table) return std::nullopt;

  const bool wants_column = cells && !graph_.dialect().open_formula;
  Operands operands = {
      *table, number_argument(call, 1, guard),
      call.child_count == 3 ? number_argument(call, 2, guard) : graph_.mode(wants_column ? 1 : 0)};
  // A whole row or column gives its first value, unless it is cut to the formula's own cell.
  const bool is_cut =
      cells && !ast_.is_array_formula && !selects_one_value(ast_, call, {{first_, direction_}});
  operands.push_back(is_cut ? own_place(cells->top, Direction::down) : graph_.mode(0));
  operands.push_back(is_cut ? own_place(cells->left, Direction::across) : graph_.mode(0));
  const NodeId item =
      graph_.probe(call.child_count == 3 ? "indexed_cell" : "indexed_item", std::move(operands));
  return for_list != nullptr && !cells ? graph_.call(*for_list, {item}) : item;
}

std::optional<NodeId> Lowering::looked_up(const syntax::Node& call, Guard guard,
                                          Conversion for_list) {
  if (!selects_one_value(ast_, call, {{first_, direction_}})) return std::nullopt;
  const std::span<const syntax::NodeId> arguments = ast_.children(call);
  const std::optional<NodeId> keys = range(arguments[1], guard, Kind::array, false);
  const std::optional<NodeId> results = range(arguments[2], guard, Kind::array, false);
  if (!keys || !results) return std::nullopt;

  const NodeId position = graph_.call(
      "find_extended", {value(arguments[0], guard), *keys, number_argument(call, 4, guard),
                        number_argument(call, 5, guard)});
  NodeId item = graph_.probe("vector_item", {position, *results});
  if (for_list != nullptr && !reference_at(arguments[2])) item = graph_.call(*for_list, {item});
  if (call.child_count < 4 || ast_[arguments[3]].kind == NodeKind::missing) return item;
  return graph_.select(position, item,
                       value(arguments[3], within(guard, position, false), for_list));
}

}  // namespace filldown::plan
