#include "edits.hpp"

#include <span>
#include <string_view>

#include "display.hpp"

namespace filldown::cli {
namespace {

/// The first `=` that is not in a quoted sheet name.
std::size_t find_separator(std::string_view edit) {
  bool is_quoted = false;
  for (std::size_t i = 0; i < edit.size(); ++i) {
    if (edit[i] == '\'') is_quoted = !is_quoted;
    if (edit[i] == '=' && !is_quoted) return i;
  }
  return std::string_view::npos;
}

/// A number with any signs and percent signs.
std::optional<double> as_number(std::span<const Token> tokens) {
  const auto* literal = std::get_if<double>(&tokens.front().item);
  if (literal == nullptr) return {};
  double number = *literal;
  for (const Token& token : tokens.subspan(1)) {
    if (token == Token{Operator::negate}) {
      number = -number;
    } else if (token == Token{Operator::percent}) {
      number /= 100;
    } else if (token != Token{Operator::plus}) {
      return {};
    }
  }
  return number;
}

/// What a cell would hold if `text` were typed into it.
CellValue read_constant(std::string_view text) {
  if (text.empty()) return {};
  if (text.starts_with('\'')) return std::string(text.substr(1));
  const auto tokens = parse(text);
  if (!tokens || tokens->empty()) return std::string(text);
  if (const auto number = as_number(*tokens)) return *number;
  if (tokens->size() == 1) {
    if (const auto* boolean = std::get_if<bool>(&tokens->front().item)) return *boolean;
    if (const auto* error = std::get_if<Error>(&tokens->front().item)) return *error;
  }
  return std::string(text);
}

Exit apply(Workbook& book, std::string_view edit, bool spills) {
  const std::size_t separator = find_separator(edit);
  if (separator == std::string_view::npos) {
    return fail(std::string(edit) + ": an edit is written CELL=VALUE", Exit::bad_usage);
  }
  const auto cell = book.find_cell(edit.substr(0, separator));
  if (!cell) return fail(edit, cell.diagnostic());
  const std::string_view text = edit.substr(separator + 1);
  const auto refusal = spills || text.starts_with('=') ? book.set_formula(*cell, text, spills)
                                                       : book.set_value(*cell, read_constant(text));
  return refusal ? fail(edit, *refusal) : Exit::done;
}

}  // namespace

Exit apply_edits(Workbook& book, const Arguments& arguments) {
  for (const bool spills : {false, true}) {
    for (const std::string& edit : spills ? arguments.spills : arguments.edits) {
      if (const Exit exit = apply(book, edit, spills); exit != Exit::done) return exit;
    }
  }
  return Exit::done;
}

}  // namespace filldown::cli
