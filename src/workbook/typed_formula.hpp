// Formulas that a user types. Excel refuses to open a file that holds one which it would not have
// let the user enter, so the same checks are made here, although the engine can calculate more.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "workbook/contents.hpp"

namespace filldown::workbook {

/// With `-` for each Unicode minus that is not part of a text, a sheet's name or a column's.
std::string with_plain_minus(std::string_view formula);

/// The tokens of a formula in A1 notation, or why it cannot be entered. An unknown function may be
/// a macro or the host's own, and passes.
Expected<Tokens> check_typed_formula(const Contents& contents, std::string_view formula, Cell cell);

/// A value as a formula writes it.
std::string literal_of(const CellValue& value);

/// Whether a formula names no cell and no name, as `-5%`, `1/12` and `{1,2}` do.
bool is_constant(const Tokens& tokens);

/// How many operands a token takes from the stack.
std::size_t operand_count(const Token& token);

}  // namespace filldown::workbook
