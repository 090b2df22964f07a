// Turns a formula for one cell into a group that reads columns, so that no part of it can be
// folded or hoisted away, and cases of one shape share a kernel.
#pragma once

#include "filldown/tokens.hpp"
#include "functions/function.hpp"
#include "support/sheet.hpp"

namespace filldown::test {

int operand_count(const Token& token);

// Null unless the token is a function, or an operator on values.
const functions::Function* function_of(const Token& token);

struct SpreadFormula {
  Tokens tokens;
  // Whether the outermost function has a kernel, and operands that differ from row to row.
  bool ends_in_kernel = false;
};

// Copies operands into `rows` rows of the sheet, to the right of `formula_cell`, wherever a
// reference means the same as the operand did. The references that stay are made absolute.
SpreadFormula spread_over_columns(const Tokens& formula, int rows, Sheet& sheet);

}  // namespace filldown::test
