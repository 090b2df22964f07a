#include "eval/indirect.hpp"

#include <algorithm>
#include <optional>
#include <string>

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

// LibreOffice writes `Sheet.A1`, which is OpenFormula's notation without the brackets, and without
// the dot of a corner that names no sheet.
std::optional<std::string> in_brackets(std::string_view text) {
  const std::size_t dot = text.rfind('.');
  if (dot == std::string_view::npos) return {};
  std::string bracketed = "[" + std::string(text) + "]";
  if (const std::size_t colon = text.find(':', dot); colon != std::string_view::npos) {
    bracketed.insert(colon + 2, ".");
  }
  return bracketed;
}

Expected<Tokens> parse_address(std::string_view text, Notation notation,
                               const functions::Context& context) {
  const Resolver* resolver = context.cells.resolver();
  const bool may_be_dotted = context.dialect().open_formula && notation == Notation::a1;
  if (const auto bracketed = may_be_dotted ? in_brackets(text) : std::nullopt) {
    Expected<Tokens> tokens = parse(*bracketed, {context.own, Notation::open_formula, resolver});
    if (tokens && std::ranges::all_of(*tokens, only_names_cells)) return tokens;
  }
  return parse(text, {context.own, notation, resolver});
}

}  // namespace

Operand reference_in(std::string_view text, Notation notation, CellState& state) {
  const functions::Context& context = state.context();
  const Resolver* resolver = context.cells.resolver();
  if (text.starts_with('=')) return Error::ref;
  const Expected<Tokens> tokens = parse_address(text, notation, context);
  if (!tokens || !std::ranges::all_of(*tokens, only_names_cells)) return Error::ref;

  // A lone address, which is the usual case, needs no tree.
  const auto* address =
      tokens->size() == 1 ? std::get_if<Reference>(&tokens->front().item) : nullptr;
  if (address != nullptr) {
    const Area area = resolve(*address, context.own);
    if (area.rows == 0 || address->last_sheet != address->sheet) return Error::ref;
    return area;
  }

  const Expected<syntax::Ast> ast = syntax::build_ast(*tokens,
                                                      {.dialect = context.dialect(),
                                                       .resolver = resolver,
                                                       .cell = context.own,
                                                       .limits = context.limits},
                                                      context.registry);
  if (!ast) return Error::ref;
  // A name may call INDIRECT in turn, and each such level takes the stack and time of many nodes.
  constexpr int weight = 16;
  const CellState::Level level(state, weight);
  state.count_lambda_call(weight);
  // The host knows nothing of this tree's references.
  Walker walker(*ast, state, Walker::References::unforeseen);
  const Operand result = walker.evaluate(ast->root, {.as_array = true});
  return result.areas() != nullptr ? result : Error::ref;
}

}  // namespace filldown::eval
