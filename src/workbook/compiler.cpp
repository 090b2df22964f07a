#include "workbook/compiler.hpp"

#include <algorithm>
#include <string_view>

namespace filldown::workbook {
namespace {

bool is_subtotal_call(const Token& token) {
  const auto* call = std::get_if<Call>(&token.item);
  const auto calls = [call](std::string_view name) {
    return std::ranges::equal(call->name, name, [](char a, char b) { return (a | 0x20) == b; });
  };
  return call && (calls("subtotal") || calls("aggregate"));
}

}  // namespace

Expected<Tokens> parse_formula(const Contents& contents, FormulaId id, std::int32_t sheet) {
  if (const std::string* reason = contents.formulas.reason_uncalculable(id)) {
    return Diagnostic{Diagnostic::Cause::unsupported, *reason};
  }
  const Definition& definition = contents.formulas[id];
  const Cell cell{sheet, definition.origin.row, definition.origin.column};
  return parse(contents.formulas.text(id, cell),
               {cell, definition.notation, &contents.catalog, contents.limits});
}

const Expected<Formula>& Compiler::compile(const Engine& engine, Contents& contents, FormulaId id,
                                           Cell cell, bool array) {
  const Context context{cell.sheet, array, contents.catalog.table_at(cell)};
  const Expected<Formula>*& known = known_[{id, context}];
  if (known) return *known;

  Expected<Tokens> tokens = parse_formula(contents, id, cell.sheet);
  if (!tokens) {
    last_tokens_.clear();
    return *(known = &compiled_.emplace_back(tokens.diagnostic()));
  }
  contents.formulas[id].is_subtotal = std::ranges::any_of(*tokens, is_subtotal_call);
  if (last_tokens_.empty() || context != last_context_ || *tokens != last_tokens_) {
    compiled_.push_back(engine.compile(
        *tokens, {contents.dialect, array, &contents.catalog, cell, contents.limits}));
    last_tokens_ = std::move(*tokens);
    last_context_ = context;
  }
  return *(known = &compiled_.back());
}

}  // namespace filldown::workbook
