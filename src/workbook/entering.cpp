// Edits as a user types them. All of an edit is checked before any of it is made.

#include <algorithm>
#include <charconv>

#include "workbook/calculator.hpp"
#include "workbook/contents.hpp"
#include "workbook/iso_dates.hpp"
#include "workbook/relative_text.hpp"
#include "workbook/shown_formula.hpp"
#include "workbook/state.hpp"
#include "workbook/store.hpp"
#include "workbook/typed_formula.hpp"

namespace filldown {
namespace workbook {
namespace {

constexpr std::int64_t most_entered_cells = max_rows;

/// Blank unless the token is a constant.
CellValue constant_in(const Token& token) {
  return std::visit(
      []<class Item>(const Item& item) {
        if constexpr (std::is_same_v<Item, double> || std::is_same_v<Item, bool> ||
                      std::is_same_v<Item, std::string> || std::is_same_v<Item, Error>) {
          return CellValue(item);
        } else {
          return CellValue();
        }
      },
      token.item);
}

/// What a named constant holds. Where that takes a formula, such as `-5%` or `1/12`, it is some
/// number or, if the formula has text in it, some text.
CellValue sample_of(const Catalog& catalog, const Target& target) {
  const auto tokens = catalog.find_name(target.constant, target.area.sheet);
  if (!tokens || !*tokens) return {};
  CellValue sample;
  for (const Token& token : **tokens) {
    CellValue constant = constant_in(token);
    if (std::holds_alternative<std::string>(constant)) return constant;
    if (!std::holds_alternative<std::monostate>(constant)) sample = std::move(constant);
  }
  return sample;
}

std::optional<Diagnostic> enter_constant(Workbook::State& state, const EntryReader& reader,
                                         const Target& target, std::string_view typed) {
  Contents& contents = state.model.contents();
  const DefinedName* old = contents.catalog.name_seen_from(target.constant, target.area.sheet);
  if (!old) return Diagnostic{.message = "there is no name " + target.constant};
  std::string formula;
  if (typed.starts_with('=') || typed.starts_with('{')) {
    formula = with_plain_minus(typed.substr(typed.starts_with('=') ? 1 : 0));
  } else {
    const Expected<CellValue> value = reader.read(typed);
    if (!value) return value.diagnostic();
    formula = literal_of(*value);
  }
  if (formula.empty()) return Diagnostic{.message = "a named constant cannot be empty"};
  const Expected<Tokens> tokens = check_typed_formula(contents, formula, old->base);
  if (!tokens) return tokens.diagnostic();
  if (!is_constant(*tokens)) {
    return Diagnostic{Diagnostic::Cause::unsupported,
                      "a named constant cannot refer to cells or names"};
  }
  contents.catalog.add_name(
      {old->name, old->sheet, {std::move(formula), Notation::a1}, old->base, /*edited=*/true});
  // Definitions are compiled into the formulas that use them.
  state.calculator.reset();
  return {};
}

/// The cells of a target that take an entry, column by column; or why one cannot. Of merged cells,
/// only the first does, unless another holds something already.
Expected<std::vector<Cell>> cells_to_enter(const Workbook& book, const Contents& contents,
                                           const Target& target) {
  const Area& area = target.area;
  if (is_empty(area) || area.sheet < 0 || area.sheet >= contents.catalog.sheet_count() ||
      intersection(area, whole_sheet(area.sheet)) != area) {
    return Diagnostic{Diagnostic::Cause::limit, "the cell is outside the workbook"};
  }
  if (cell_count(area) > most_entered_cells) {
    return Diagnostic{Diagnostic::Cause::limit, "one edit may fill at most 1,048,576 cells"};
  }
  std::vector<Cell> cells;
  const Area* merged = nullptr;
  for_each_cell(area, [&](Cell cell) {
    merged = contents.catalog.merged_cells_in(area_of(cell));
    const bool is_hidden = merged && first_cell(*merged) != cell &&
                           contents.grid.value(cell).tag == Tag::blank &&
                           !contents.formulas.find(cell);
    if (!is_hidden) cells.push_back(cell);
  });
  if (cells.empty()) {
    return Diagnostic{.message = "the cell is merged into " +
                                 book.address(area_of(first_cell(*merged))) + "; set that one"};
  }
  for (const Cell cell : cells) {
    if (auto problem = check_editable(contents, cell, area)) return *problem;
    if (target.is_sheet_assumed && contents.formulas.find(cell)) {
      return Diagnostic{.message = "this would replace the formula in " +
                                   book.address(area_of(cell)) +
                                   "; the workbook has several sheets, so name the sheet"};
    }
  }
  return cells;
}

/// The tokens of an array such as `{1;2;3}`, with or without `=`. None for any other text.
Tokens array_in(std::string_view typed) {
  const Expected<Tokens> tokens = parse(with_plain_minus(typed));
  const bool is_array = tokens && std::holds_alternative<ArrayConstant>(tokens->back().item);
  return is_array ? *tokens : Tokens();
}

Expected<std::vector<CellValue>> values_from_array(const Tokens& array, const Area& area,
                                                   std::span<const Cell> cells) {
  const auto [rows, columns] = std::get<ArrayConstant>(array.back().item);
  // One row or one column may be written either way.
  const bool are_lines = std::min(rows, columns) == 1 && std::min(area.rows, area.columns) == 1;
  if (std::ssize(array) - 1 != cell_count(area) || (!are_lines && rows != area.rows)) {
    return Diagnostic{.message = "the range is " + std::to_string(area.rows) + " by " +
                                 std::to_string(area.columns) + ", but the array is " +
                                 std::to_string(rows) + " by " + std::to_string(columns)};
  }
  std::vector<CellValue> values;
  for (const Cell cell : cells) {
    values.push_back(
        constant_in(array[(cell.row - area.row) * area.columns + cell.column - area.column]));
  }
  return values;
}

Expected<std::vector<CellValue>> values_from_text(const Workbook& book, std::string_view typed,
                                                  std::span<const Cell> cells) {
  std::vector<CellValue> values;
  for (const Cell cell : cells) {
    Expected<CellValue> value = book.entry_reader({area_of(cell)}).read(typed);
    if (!value) {
      Diagnostic refusal = value.diagnostic();
      if (cells.size() > 1) refusal.message.insert(0, "in " + cell_address(cell) + ": ");
      return refusal;
    }
    values.push_back(*std::move(value));
  }
  return values;
}

/// `typed` is the formula of `first`, and is filled from there.
std::optional<Diagnostic> enter_formula(Workbook& book, const Contents& contents, Cell first,
                                        std::span<const Cell> cells, std::string_view typed,
                                        bool spills) {
  if (spills && cells.size() > 1) {
    return Diagnostic{.message = "a formula that spills is entered in one cell"};
  }
  const std::string formula = with_plain_minus(typed);
  const Expected<Tokens> tokens = check_typed_formula(contents, formula, first);
  if (!tokens) return tokens.diagnostic();
  for (const Cell cell : cells) {
    if (auto problem = contents.catalog.links().check_new_formula(*tokens, cell)) return problem;
  }
  std::vector<MovingPart> parts;
  find_moving_parts(formula, {.cell = first}, parts);
  std::string form;
  append_relative_form(formula, parts, form);
  for (const Cell cell : cells) {
    if (auto problem =
            book.set_formula(cell, cell == first ? formula : text_at(form, cell), spills)) {
      return problem;
    }
  }
  return {};
}

}  // namespace
}  // namespace workbook

EntryReader Workbook::entry_reader(const Target& target) const {
  const workbook::Contents& contents = state_->model.contents();
  if (!target.constant.empty()) {
    return EntryReader(contents.dialect, {}, workbook::sample_of(contents.catalog, target));
  }
  const Cell cell = geometry::first_cell(target.area);
  return EntryReader(contents.dialect, contents.formats.at(cell), value(cell));
}

std::string Workbook::entry(const Target& target) const {
  using namespace workbook;
  const Contents& contents = state_->model.contents();
  if (!target.constant.empty()) {
    const DefinedName* name = contents.catalog.name_seen_from(target.constant, target.area.sheet);
    if (!name) return {};
    std::string_view text = name->definition.text;
    if (text.starts_with('=')) text.remove_prefix(1);
    double number = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    const bool is_number = failure == std::errc() && end == text.data() + text.size();
    return is_number ? literal_of(number) : shown_formula(text, name->definition.notation);
  }
  const Cell cell = first_cell(target.area);
  if (auto text = formula(cell)) return *std::move(text);
  const CellValue held = value(cell);
  if (const auto* text = std::get_if<std::string>(&held)) return '\'' + *text;
  if (const auto* number = std::get_if<double>(&held)) {
    if (auto date = iso_text(*number, contents.formats.at(cell), contents.dialect.epoch)) {
      return *std::move(date);
    }
  }
  return literal_of(held);
}

std::optional<Diagnostic> Workbook::enter(const Target& target, std::string_view typed,
                                          bool spills) {
  using namespace workbook;
  if (!target.constant.empty()) {
    if (spills) return Diagnostic{.message = "a formula that spills is entered in one cell"};
    return enter_constant(*state_, entry_reader(target), target, typed);
  }
  const Contents& contents = state_->model.contents();
  const auto cells = cells_to_enter(*this, contents, target);
  if (!cells) return cells.diagnostic();
  const Tokens array = cells->size() > 1 && !spills ? array_in(typed) : Tokens();
  if (array.empty() && (spills || typed.starts_with('='))) {
    return enter_formula(*this, contents, first_cell(target.area), *cells, typed, spills);
  }
  const auto values = array.empty() ? values_from_text(*this, typed, *cells)
                                    : values_from_array(array, target.area, *cells);
  if (!values) return values.diagnostic();
  for (std::size_t i = 0; i < cells->size(); ++i) {
    if (auto problem = set_value((*cells)[i], (*values)[i])) return problem;
  }
  return {};
}

}  // namespace filldown
