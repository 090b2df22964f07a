#include "eval/indirect.hpp"

#include <algorithm>

#include "eval/walker.hpp"
#include "filldown/engine.hpp"

namespace filldown::eval {
namespace {

// The text must not get to call functions.
bool only_names_cells(const Token& token) {
  if (const auto* op = std::get_if<Operator>(&token.item)) {
    return *op == Operator::range || *op == Operator::spill;
  }
  return std::holds_alternative<Reference>(token.item) ||
         std::holds_alternative<Name>(token.item) ||
         std::holds_alternative<TableReference>(token.item);
}

}  // namespace

Operand reference_in(std::string_view text, Notation notation, CellState& state) {
  const functions::Context& context = state.context();
  const Resolver* resolver = context.cells.resolver();
  if (text.starts_with('=')) return Error::ref;
  const Expected<Tokens> tokens = parse(text, {context.own, notation, resolver});
  if (!tokens || !std::ranges::all_of(*tokens, only_names_cells)) return Error::ref;

  // A lone address, which is the usual case, needs no tree.
  const auto* address =
      tokens->size() == 1 ? std::get_if<Reference>(&tokens->front().item) : nullptr;
  if (address != nullptr) {
    const Area area = resolve(*address, context.own);
    if (area.rows == 0 || address->last_sheet != address->sheet) return Error::ref;
    return area;
  }

  const Expected<syntax::Ast> ast = syntax::build_ast(
      *tokens, {.dialect = context.dialect(), .resolver = resolver, .cell = context.own},
      context.registry);
  if (!ast) return Error::ref;
  // A name may call INDIRECT in turn, and each such level takes the stack of many nodes.
  constexpr int weight = 16;
  const CellState::Level level(state, weight);
  // The host knows nothing of this tree's references.
  Walker walker(*ast, state, Walker::References::unforeseen);
  const Operand result = walker.evaluate(ast->root, {.as_array = true});
  return result.areas() != nullptr ? result : Error::ref;
}

}  // namespace filldown::eval
