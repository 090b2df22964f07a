// The tables of known values: see docs/functions-authoring.md for their format.
#pragma once

#include <string_view>
#include <vector>

#include "filldown/diagnostic.hpp"
#include "filldown/dialect.hpp"
#include "filldown/tokens.hpp"
#include "support/sheet.hpp"

namespace filldown::test {

struct TableFile {
  std::string_view name;
  std::string_view text;
};

// Every file of tables/. The texts are static.
std::vector<TableFile> table_files();

// AA1001, clear of the cells that tables set.
inline constexpr Cell formula_cell = {0, 1000, 26};

struct Answer {
  Value value;  // A text is in the sheet of its case.
  double tolerance = 0;
};

struct Case {
  int line = 0;
  std::string_view text;
  Tokens formula;  // For `formula_cell`.
  Dialect dialect;
  Sheet sheet;
  // Row by row.
  std::vector<Answer> answers;
  bool is_array = false;
  int columns = 1;
};

// The position of a diagnostic is a line number.
Expected<std::vector<Case>> read_table(std::string_view text);

// The value of a token that is a constant.
std::optional<Value> constant_of(const Token& token, Sheet& sheet);

// Joins each number and the minus sign before it into one token.
Tokens with_signed_numbers(const Tokens& tokens);

}  // namespace filldown::test
