#include "edits.hpp"

#include <algorithm>
#include <string_view>

#include "display.hpp"

namespace filldown::cli {
namespace {

/// The first `=` that is not in a quoted sheet name; or, after an odd quote, the first of all.
std::size_t find_separator(std::string_view edit) {
  bool is_quoted = false;
  for (std::size_t i = 0; i < edit.size(); ++i) {
    if (edit[i] == '\'') is_quoted = !is_quoted;
    if (edit[i] == '=' && !is_quoted) return i;
  }
  return edit.find('=');
}

/// As VALUE reads it, with the workbook's first date.
std::optional<double> as_number(std::string_view text, const Dialect& dialect) {
  constexpr Cell result = {.column = 1};
  Engine engine({.threads = 1, .cache_dir = ""});
  Workbook scratch(dialect);
  if (!scratch.add_sheet("Scratch") || scratch.set_value({}, std::string(text)) ||
      scratch.set_formula(result, "=VALUE(A1)")) {
    return {};
  }
  scratch.recalculate(engine, {.backend = Backend::cpu});
  const CellValue value = scratch.value(result);
  return std::holds_alternative<double>(value) ? std::optional(std::get<double>(value))
                                               : std::nullopt;
}

/// What a cell would hold if `text` were typed into it.
Expected<CellValue> read_constant(std::string_view text, const Dialect& dialect) {
  if (text.empty()) return CellValue();
  if (text.starts_with('\'')) return CellValue(std::string(text.substr(1)));
  if (const auto number = as_number(text, dialect)) return CellValue(*number);
  if (const auto tokens = parse(text); tokens && tokens->size() == 1) {
    if (const auto* boolean = std::get_if<bool>(&tokens->front().item)) return CellValue(*boolean);
    if (const auto* error = std::get_if<Error>(&tokens->front().item)) return CellValue(*error);
  }
  std::string pointed(text);
  std::ranges::replace(pointed, ',', '.');
  if (as_number(pointed, dialect)) {
    return Diagnostic{.message =
                          "found a decimal comma: write '.' in a number, or start text with '"};
  }
  return CellValue(std::string(text));
}

Exit apply(Workbook& book, std::string_view edit, bool spills) {
  const std::size_t separator = find_separator(edit);
  if (separator == std::string_view::npos) {
    return fail(std::string(edit) + ": an edit is written CELL=VALUE", Exit::bad_usage);
  }
  const auto cell = book.find_cell(edit.substr(0, separator));
  if (!cell) return fail(edit, cell.diagnostic());
  const std::string_view text = edit.substr(separator + 1);
  std::optional<Diagnostic> refusal;
  if (spills || text.starts_with('=')) {
    refusal = book.set_formula(*cell, text, spills);
  } else {
    const Expected<CellValue> value = read_constant(text, book.dialect());
    refusal = value ? book.set_value(*cell, *value) : value.diagnostic();
  }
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
