#include "workbook/model.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "workbook/contents.hpp"

namespace filldown::workbook {
namespace {

/// Calls `visit(Chunk)` for each chunk of a column, from the top.
template <class Visit>
void for_each_chunk(const Grid& grid, std::int32_t sheet, std::int32_t column, Visit visit) {
  for (Chunk chunk = grid.chunk({sheet, 0, column}); chunk.rows > 0;
       chunk = grid.chunk({sheet, chunk.first_row + chunk.rows, column})) {
    visit(chunk);
  }
}

/// In reading order, by a counting sort.
std::vector<Cell> cells_with_new_values(const Grid& grid, std::int32_t sheet) {
  std::vector<std::size_t> starts;
  grid.for_each_changed(sheet, [&](Cell cell, Value) {
    if (cell.row + 2 > std::ssize(starts)) starts.resize(cell.row + 2);
    ++starts[cell.row + 1];
  });
  if (starts.empty()) return {};
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Cell> cells(starts.back());
  grid.for_each_changed(sheet, [&](Cell cell, Value) { cells[starts[cell.row]++] = cell; });
  return cells;
}

}  // namespace

Model::Model() : contents_(std::make_unique<Contents>()) {}
Model::Model(std::unique_ptr<Contents> contents) : contents_(std::move(contents)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

void Model::set_dialect(const Dialect& dialect) { contents_->dialect = dialect; }
void Model::set_iteration(const Iteration& iteration) { contents_->iteration = iteration; }
void Model::add_caveat(std::string reason) { contents_->caveats.push_back(std::move(reason)); }

std::int32_t Model::add_sheet(std::string name) {
  return contents_->catalog.add_sheet(std::move(name));
}

void Model::add_name(DefinedName name) { contents_->catalog.add_name(std::move(name)); }

void Model::add_table(std::string name, Table table) {
  contents_->catalog.add_table(name, std::move(table));
}

void Model::add_pivot_table(PivotTable pivot_table) {
  contents_->pivot_tables.push_back(std::move(pivot_table));
}

void Model::add_merged_cells(const Area& area) { contents_->catalog.add_merged_cells(area); }
NumberFormats& Model::formats() { return contents_->formats; }
void Model::set_precision_as_displayed() { contents_->has_precision_as_displayed = true; }

void Model::set_row_state(std::int32_t sheet, std::int32_t first_row, std::int32_t rows,
                          Resolver::RowState state) {
  contents_->catalog.set_row_state(sheet, first_row, rows, state);
}

Value Model::intern(std::string_view text) { return contents_->texts.intern(text); }

void Model::load_value(Cell cell, Value value) {
  if (value.tag != Tag::blank) contents_->grid.load(cell, value);
}

FormulaId Model::define_formula(Cell cell, std::string_view text, Notation notation) {
  return contents_->formulas.define(cell, text, notation);
}

FormulaId Model::define_uncalculable(std::string_view text, std::string reason) {
  return contents_->formulas.define_uncalculable(text, std::move(reason));
}

void Model::load_formula(Cell cell, FormulaId formula) {
  contents_->grid.reserve(cell);
  contents_->formulas.place(area_of(cell), formula, Part::plain);
}

void Model::load_array(const ArrayFormula& array) {
  contents_->grid.reserve(first_cell(array.area));
  contents_->formulas.place(array);
}

const Dialect& Model::dialect() const { return contents_->dialect; }
std::int32_t Model::sheet_count() const { return contents_->catalog.sheet_count(); }
const Resolver& Model::resolver() const { return contents_->catalog; }

const std::string& Model::sheet_name(std::int32_t sheet) const {
  return contents_->catalog.sheet_names().at(sheet);
}

Area Model::used_area(std::int32_t sheet) const {
  Area used{.sheet = sheet};
  for (std::int32_t column = 0; column < contents_->grid.column_count(sheet); ++column) {
    for_each_chunk(contents_->grid, sheet, column, [&](const Chunk& chunk) {
      std::int32_t rows = chunk.rows;
      while (rows > 0 && chunk.tags[rows - 1] == Tag::blank) --rows;
      if (rows == 0) return;
      used.rows = std::max(used.rows, chunk.first_row + rows);
      used.columns = column + 1;
    });
  }
  return used;
}

const NumberFormats& Model::formats() const { return contents_->formats; }

std::vector<DefinedName> Model::edited_names() const {
  std::vector<DefinedName> edited;
  for (const auto& [key, name] : contents_->catalog.names()) {
    if (name.edited) edited.push_back(name);
  }
  return edited;
}

Value Model::value(Cell cell) const { return contents_->grid.value(cell); }

std::string_view Model::text(Value value) const {
  return contents_->texts.text(static_cast<std::uint32_t>(value.text_id()));
}

CellValue Model::cell_value(Value value) const {
  switch (value.tag) {
    case Tag::number: return value.number;
    case Tag::boolean: return value.number != 0;
    case Tag::text: return std::string(text(value));
    case Tag::error: return value.error();
    case Tag::blank: break;
  }
  return {};
}

CellState Model::state(Cell cell) const {
  CellState state{.value = value(cell), .edited = contents_->edited.contains(cell)};
  if (const Run* run = contents_->formulas.find(cell)) {
    state.role = run->part == Part::spilled ? CellState::Role::spilled : CellState::Role::formula;
  }
  return state;
}

std::optional<FormulaText> Model::formula(Cell cell) const {
  const Formulas& formulas = contents_->formulas;
  const Run* run = formulas.find(cell);
  if (!run || run->part == Part::spilled) return {};
  return FormulaText{formulas.text(run->formula, cell), formulas[run->formula].notation};
}

std::optional<ArrayFormula> Model::array(Cell cell) const {
  const std::optional<Area> area = contents_->catalog.spill_area(cell);
  if (!area) return {};
  const Run& run = *contents_->formulas.find(cell);
  return ArrayFormula{*area, run.formula,
                      run.part == Part::fixed_anchor ? ArrayKind::fixed : ArrayKind::dynamic};
}

void Model::distrust_saved_errors() { contents_->may_hold_unknowns = true; }

bool Model::has_unknown_cells() const { return !contents_->unknown.empty(); }

std::vector<Cell> Model::changed_cells(std::int32_t sheet) const {
  const auto& edited = contents_->edited;
  const auto& spills = contents_->loaded_spills;
  std::vector<Cell> cells = cells_with_new_values(contents_->grid, sheet);
  const Cell first{sheet, 0, 0};
  const Cell end{sheet + 1, 0, 0};
  std::vector<Cell> others(edited.lower_bound(first), edited.lower_bound(end));
  for (auto spill = spills.lower_bound(first); spill != spills.lower_bound(end); ++spill) {
    const auto& [anchor, area] = *spill;
    if (area != contents_->formulas.filled_area(anchor)) others.push_back(anchor);
  }
  std::ranges::sort(others, ReadingOrder());
  const auto middle = cells.insert(cells.end(), others.begin(), others.end());
  std::inplace_merge(cells.begin(), middle, cells.end(), ReadingOrder());
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

}  // namespace filldown::workbook
