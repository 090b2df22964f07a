#include "workbook/formulas.hpp"

#include <utility>

#include "workbook/relative_text.hpp"

namespace filldown::workbook {
namespace {

constexpr char uncalculable_key = '?';

/// Takes rows out of a column's runs. Returns where a run of those rows belongs.
std::vector<Run>::iterator cut(std::vector<Run>& runs, std::int32_t row, std::int32_t end) {
  if (runs.empty() || runs.back().end() <= row) return runs.end();
  auto first = first_ending_after(runs, row);
  if (first->row < row) {
    Run upper = *first;
    upper.rows = row - upper.row;
    first->rows -= upper.rows;
    first->row = row;
    first = runs.insert(first, upper) + 1;
  }
  const auto last = first_ending_after(runs, end);
  if (last != runs.end() && last->row < end) {
    last->rows -= end - last->row;
    last->row = end;
  }
  return runs.erase(first, last);
}

bool continues(const Run& upper, const Run& lower) {
  return upper.end() == lower.row && upper.formula == lower.formula && upper.part == lower.part;
}

void put(std::vector<Run>& runs, const Run& run) {
  auto at = cut(runs, run.row, run.end());
  if (at != runs.begin() && continues(at[-1], run)) {
    (--at)->rows += run.rows;
  } else {
    at = runs.insert(at, run);
  }
  if (at + 1 != runs.end() && continues(*at, at[1])) {
    at->rows += at[1].rows;
    runs.erase(at + 1);
  }
}

}  // namespace

FormulaId Formulas::define(Cell cell, std::string_view text, Notation notation) {
  if (notation == Notation::open_formula && text.starts_with("of:")) text.remove_prefix(3);
  if (text.starts_with('=')) text.remove_prefix(1);
  if (const Run* above = find({cell.sheet, cell.row - 1, cell.column})) {
    const std::string_view key = keys_[static_cast<std::uint32_t>(above->formula)];
    if (key.front() == static_cast<char>(notation) && is_form_of(key.substr(1), text, cell)) {
      return above->formula;
    }
  }
  key_.assign(1, static_cast<char>(notation));
  find_moving_parts(text, {.cell = cell, .notation = notation}, parts_);
  append_relative_form(text, parts_, key_);
  return define_key({cell, notation});
}

FormulaId Formulas::define_uncalculable(std::string_view text, std::string reason) {
  if (text.starts_with('=')) text.remove_prefix(1);
  key_.assign(1, uncalculable_key);
  append_relative_form(text, {}, key_);
  const FormulaId id = define_key({});
  reasons_.try_emplace(id, std::move(reason));
  return id;
}

FormulaId Formulas::define_key(const Definition& definition) {
  const std::uint32_t id = keys_.intern(key_);
  if (id == definitions_.size()) definitions_.push_back(definition);
  return FormulaId{id};
}

std::string Formulas::text(FormulaId id, Cell cell) const {
  return text_at(keys_[static_cast<std::uint32_t>(id)].substr(1), cell);
}

const std::string* Formulas::reason_uncalculable(FormulaId id) const {
  const auto found = reasons_.find(id);
  return found == reasons_.end() ? nullptr : &found->second;
}

void Formulas::place(const Area& area, FormulaId formula, Part part) {
  for (std::int32_t column = area.column; column < end_column(area); ++column) {
    put(runs_.obtain(area.sheet, column), {area.row, area.rows, formula, part});
  }
}

void Formulas::place(const ArrayFormula& array) {
  const Cell anchor = first_cell(array.area);
  // Whatever can fail comes first, so that a failed allocation loses no formula.
  const Area old = filled_area(anchor);
  for (std::int32_t column = anchor.column; column < end_column(hull(old, array.area)); ++column) {
    constexpr std::size_t most_new_runs = 4;
    std::vector<Run>& runs = runs_.obtain(anchor.sheet, column);
    if (runs.capacity() < runs.size() + most_new_runs)
      runs.reserve(2 * runs.size() + most_new_runs);
  }
  if (cell_count(array.area) > 1) {
    array_areas_.insert_or_assign(anchor, array.area);
  } else {
    array_areas_.erase(anchor);
  }
  clear(old);
  place(array.area, array.formula, Part::spilled);
  place(area_of(anchor), array.formula,
        array.kind == ArrayKind::fixed ? Part::fixed_anchor : Part::dynamic_anchor);
}

void Formulas::remove(Cell cell) {
  clear(filled_area(cell));
  array_areas_.erase(cell);
}

void Formulas::clear(const Area& area) {
  for (std::int32_t column = area.column; column < runs_.end_of(area); ++column) {
    cut(runs_.obtain(area.sheet, column), area.row, end_row(area));
  }
}

const Run* Formulas::find(Cell cell) const {
  const std::vector<Run>* runs = runs_.find(cell.sheet, cell.column);
  if (!runs || runs->empty()) return nullptr;
  // Readers ask about the last run.
  if (const Run& last = runs->back(); last.row <= cell.row)
    return cell.row < last.end() ? &last : nullptr;
  const auto run = first_ending_after(*runs, cell.row);
  return run->row <= cell.row ? &*run : nullptr;
}

Cell Formulas::anchor_of(Cell cell) const {
  for (auto entry = array_areas_.upper_bound(cell); entry != array_areas_.begin();) {
    const auto& [anchor, area] = *--entry;
    if (area.sheet == cell.sheet && cell.row < end_row(area) && cell.column >= area.column &&
        cell.column < area.column + area.columns) {
      return anchor;
    }
  }
  return cell;
}

Area Formulas::filled_area(Cell cell) const {
  const auto found = array_areas_.find(cell);
  return found == array_areas_.end() ? area_of(cell) : found->second;
}

}  // namespace filldown::workbook
