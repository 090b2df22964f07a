#include "workbook/stand_in.hpp"

#include <string>

namespace filldown::workbook {
namespace {

/// Each takes another parse, and a formula may be thousands of them.
constexpr int most_replacements = 64;

/// Of the function's name or the reference that starts the text.
std::size_t length_of_operand(std::string_view text) {
  constexpr std::string_view ends = "(),;+-*/^&=<>%~ \n";
  bool is_quoted = false;
  int depth = 0;
  std::size_t length = 0;
  for (const char c : text) {
    if (c == '\'') is_quoted = !is_quoted;
    if (!is_quoted && depth == 0 && ends.find(c) != std::string_view::npos) break;
    if (!is_quoted) depth += c == '[' ? 1 : c == ']' ? -1 : 0;
    ++length;
  }
  return length;
}

/// The formula with a known function for each unknown one, and a number for each link.
std::optional<Formula> repaired(const Contents& contents, const Engine& engine, FormulaId id,
                                Cell cell) {
  const Notation notation = contents.formulas[id].notation;
  std::string text = contents.formulas.text(id, cell);
  for (int i = 0; i < most_replacements; ++i) {
    const Expected<Tokens> tokens =
        parse(text, {cell, notation, &contents.catalog, contents.limits});
    // As an array formula, it names all of each range.
    const Expected<Formula> formula =
        tokens ? engine.compile(*tokens,
                                {contents.dialect, true, &contents.catalog, cell, contents.limits})
               : tokens.diagnostic();
    if (formula) return *formula;

    const Diagnostic::Cause cause = formula.diagnostic().cause;
    const std::size_t at = std::min(formula.diagnostic().position, text.size());
    const std::size_t length = length_of_operand(std::string_view(text).substr(at));
    // The fault of a defined name lies in its definition, which may name more cells.
    if (cause == Diagnostic::Cause::malformed || cause == Diagnostic::Cause::limit || length == 0 ||
        contents.catalog.defines(text.substr(at, length)) || (tokens && text[at + length] != '(')) {
      break;
    }
    if (text[at + length] == '(') {
      text.replace(at, length + 1, notation == Notation::open_formula ? "COUNTA(0;" : "COUNTA(0,");
    } else {
      text.replace(at, length, "0");
    }
  }
  return std::nullopt;
}

}  // namespace

void add_stand_ins(const Contents& contents, const Engine& engine, const Area& area,
                   std::vector<Group>& groups) {
  const Cell first = first_cell(area);
  const Run& run = *contents.formulas.find(first);
  std::optional<Formula> formula;
  if (contents.formulas.reason_uncalculable(run.formula) == nullptr) {
    formula = repaired(contents, engine, run.formula, first);
  }
  if (!formula) formula = *engine.compile(*parse(R"(INDIRECT(""))"));

  if (run.part == Part::plain) return groups.push_back({*formula, first, area.rows});
  for (Cell anchor = first; anchor.row < end_row(area);) {
    const Area filled = contents.formulas.filled_area(anchor);
    groups.push_back({*formula, anchor, 1, Direction::down, {filled.rows, filled.columns}});
    anchor.row = end_row(filled);
  }
}

std::vector<Group> with_stand_ins(const Contents& contents, const Engine& engine,
                                  const Layout& layout) {
  std::vector<Group> groups = all_groups(engine, layout);
  for (const Warning& warning : layout.warnings) {
    add_stand_ins(contents, engine, warning.area, groups);
  }
  return groups;
}

}  // namespace filldown::workbook
