// Whether a call in a group that runs across sees its ranges turned, so that they run down as every
// strategy expects. Otherwise it sees them upright, and only ranges that do not move have a vector
// form.

#include "plan/ir/shape.hpp"
#include "plan/lower/lowering.hpp"

namespace filldown::plan {
namespace {

// Each row of the sheet becomes a column to gather. A tall range is better read as it stands.
constexpr int most_turned_rows = 64;

}  // namespace

Lowering::Turn Lowering::turn_of(std::span<const syntax::NodeId> ranges) const {
  Turn turn = {.is_worthwhile = false};
  for (const syntax::NodeId id : direction_ == Direction::across ? ranges : ranges.first(0)) {
    const std::optional<Reference> cells = reference_at(id);
    if (!cells && !facts_.is_single({id, true})) return {.is_worthwhile = false};
    if (!cells || is_one_cell(*cells)) continue;
    if (width_of(*cells) > most_turned_rows) return {.is_worthwhile = false};
    turn.is_worthwhile |= moves(*cells) || height_of(*cells) > width_of(*cells);
    turn.has_table |= width_of(*cells) > 1 && height_of(*cells) != 1;
    turn.has_long |= !is_short(*cells);
  }
  return turn;
}

std::optional<NodeId> Lowering::body_call(syntax::NodeId id, Guard guard) {
  const functions::Function& function = *ast_[id].function;
  std::vector<syntax::NodeId> ranges;
  for (int i = 0; const syntax::NodeId argument : ast_.children(ast_[id])) {
    if (!takes_one_value(parameter_at(function, i++).kind)) ranges.push_back(argument);
  }
  const Turn turn = turn_of(ranges);
  if (!turn.is_worthwhile || function.user != nullptr || ast_[id].resizes)
    return bound_call(id, function, guard, false);

  const functions::Function& receiver = graph_.registry().receiver(function);
  const auto* search = receiver.method_as<functions::Search>();
  if (search != nullptr && search->turned != BodyId::none) {
    return bound_call(id, graph_.registry().body(search->turned), guard, true);
  }
  // Every other body takes a row as it takes a column.
  if (!turn.has_table) return bound_call(id, function, guard, true);

  // A turned table is read in another order. To a strategy over long ranges that is one more way to
  // round, but it may find another error first, so the general evaluator decides those cells.
  const bool has_strategy = search == nullptr && receiver.method.index() != 0;
  if (!has_strategy || !turn.has_long || facts_.is_invariant({id, ast_.is_array_formula})) {
    return bound_call(id, function, guard, false);
  }
  const std::optional<NodeId> value = bound_call(id, function, guard, true);
  return value ? std::optional(unless_error(*value, id, guard)) : std::nullopt;
}

}  // namespace filldown::plan
