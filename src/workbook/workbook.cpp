#include "filldown/workbook.hpp"

#include <algorithm>
#include <cmath>

#include "workbook/calculator.hpp"
#include "workbook/check.hpp"
#include "workbook/contents.hpp"
#include "workbook/pivot_tables.hpp"
#include "workbook/precision.hpp"
#include "workbook/shown_formula.hpp"
#include "workbook/state.hpp"
#include "workbook/store.hpp"

namespace filldown {

using namespace workbook;

namespace {

Value to_value(const CellValue& value, Model& model) {
  if (const auto* number = std::get_if<double>(&value)) return Value::of_number(*number);
  if (const auto* boolean = std::get_if<bool>(&value)) return Value::of_boolean(*boolean);
  if (const auto* text = std::get_if<std::string>(&value)) return model.intern(*text);
  if (const auto* error = std::get_if<Error>(&value)) return Value::of_error(*error);
  return {};
}

std::optional<Diagnostic> check_bounds(Cell cell, const Model& model) {
  if (cell.sheet >= 0 && cell.sheet < model.sheet_count() && cell.row >= 0 && cell.row < max_rows &&
      cell.column >= 0 && cell.column < max_columns) {
    return {};
  }
  return Diagnostic{Diagnostic::Cause::limit, "the cell is outside the workbook"};
}

}  // namespace

Calculator& workbook::calculator_of(Workbook::State& state) {
  if (!state.calculator) state.calculator = std::make_unique<Calculator>(state.model.contents());
  return *state.calculator;
}

Workbook::State::State() = default;
Workbook::State::~State() = default;

Workbook::Workbook(const Dialect& dialect, const Limits& limits)
    : state_(std::make_unique<State>()) {
  state_->model.set_dialect(dialect);
  state_->model.contents().limits = limits;
}
Workbook::Workbook(Workbook&&) noexcept = default;
Workbook& Workbook::operator=(Workbook&&) noexcept = default;
Workbook::~Workbook() = default;

Dialect Workbook::dialect() const { return state_->model.dialect(); }

std::vector<std::string> Workbook::sheet_names() const {
  return state_->model.contents().catalog.sheet_names();
}

std::optional<std::int32_t> Workbook::find_sheet(std::string_view name) const {
  return state_->model.resolver().find_sheet(name);
}

Expected<std::int32_t> Workbook::add_sheet(std::string_view name) {
  if (name.empty() || find_sheet(name)) {
    return Diagnostic{Diagnostic::Cause::malformed, "a sheet needs a name of its own"};
  }
  // Formulas that named the sheet before it existed must be compiled again.
  state_->calculator.reset();
  return state_->model.add_sheet(std::string(name));
}

std::string Workbook::address(const Area& area) const {
  return state_->model.contents().catalog.address(area);
}

CellValue Workbook::value(Cell cell) const {
  return state_->model.cell_value(state_->model.value(cell));
}

CellFormat Workbook::format(Cell cell) const { return state_->model.formats().at(cell); }

std::optional<std::string> Workbook::formula(Cell cell) const {
  const std::optional<workbook::FormulaText> saved = state_->model.formula(cell);
  if (!saved) return {};
  return workbook::shown_formula(saved->text, saved->notation);
}

std::optional<Diagnostic> Workbook::set_value(Cell cell, const CellValue& value) {
  Model& model = state_->model;
  if (const auto* number = std::get_if<double>(&value); number && !std::isfinite(*number)) {
    return Diagnostic{Diagnostic::Cause::malformed, "a cell's number must be finite"};
  }
  if (auto problem = check_bounds(cell, model)) return problem;
  if (auto problem = clear_for_edit(model.contents(), cell)) return problem;
  model.contents().grid.set(cell, at_precision(model.contents(), cell, to_value(value, model)));
  return {};
}

std::optional<Diagnostic> Workbook::set_formula(Cell cell, std::string_view text, bool spills) {
  Model& model = state_->model;
  if (auto problem = check_bounds(cell, model)) return problem;
  const Expected<Tokens> tokens =
      parse(text, {cell, Notation::a1, &model.resolver(), model.contents().limits});
  if (!tokens) return tokens.diagnostic();
  if (auto problem = model.contents().catalog.links().check_new_formula(*tokens, cell)) {
    return problem;
  }
  if (auto problem = clear_for_edit(model.contents(), cell)) return problem;
  model.contents().formulas.place(area_of(cell), model.define_formula(cell, text, Notation::a1),
                                  spills ? Part::dynamic_anchor : Part::plain);
  model.contents().changes.layout = true;
  return {};
}

Report Workbook::recalculate(Engine& engine, const Recalculation& recalculation,
                             const Progress& progress, std::int32_t threads) {
  Recalculation limited = recalculation;
  if (threads > 0) limited.threads = threads;
  Calculator& calculator = calculator_of(*state_);
  Report report = calculator.recalculate(engine, limited, progress);
  warn_of_pivot_tables(engine, state_->model.contents(), calculator, report);
  return report;
}

Report Workbook::recalculate_only(Engine& engine, std::span<const Area> areas,
                                  const Recalculation& recalculation, const Progress& progress) {
  Snapshot start = calculator_of(*state_).snapshot(recalculation);
  static_cast<void>(start.open_inputs(engine, {}));
  // What INDIRECT or OFFSET needs is known only by running, and a cycle must start afresh then.
  for (std::vector<Area> wanted(areas.begin(), areas.end());;) {
    std::unique_ptr<Contents> contents = copy_of(*start.contents);
    Calculator calculator(*contents, engine, start, wanted);
    Report report = calculator.recalculate(engine, start.recalculation, progress);
    const std::vector<Area> missed = calculator.take_missed();
    wanted.insert(wanted.end(), missed.begin(), missed.end());
    if (!missed.empty()) continue;
    warn_of_pivot_tables(engine, *contents, calculator, report);
    state_->calculator.reset();
    state_->model = Model(std::move(contents));
    return report;
  }
}

std::vector<GroupExplanation> Workbook::explain(Engine& engine) {
  const LentCells cells(state_->model.contents());
  std::vector<GroupExplanation> explanations;
  for (const Group& group : calculator_of(*state_).layout(engine).groups) {
    explanations.push_back(
        {own_area(group), formula(group.first).value_or(""), engine.explain(group, cells)});
  }
  return explanations;
}

Expected<std::vector<TracedStep>> Workbook::trace(Engine& engine, Cell cell,
                                                  const Recalculation& recalculation) {
  const LentCells cells(state_->model.contents());
  for (const Group& group : calculator_of(*state_).layout(engine).groups) {
    if (!contains(own_area(group), cell)) continue;
    const std::int32_t index = cell.row - group.first.row + cell.column - group.first.column;
    return engine.trace(group, index, cells, recalculation);
  }
  return Diagnostic{.message = "the cell holds no formula that can be calculated"};
}

std::vector<Difference> Workbook::differences(double tolerance) const {
  const Model& model = state_->model;
  std::vector<Difference> found;
  for (std::int32_t sheet = 0; sheet < model.sheet_count(); ++sheet) {
    for (const Cell cell : model.changed_cells(sheet)) {
      const Value saved = model.contents().grid.loaded_value(cell);
      const CellState now = model.state(cell);
      if (!now.edited && saved.tag != Tag::blank &&
          differ(saved, now.value, tolerance, model.dialect())) {
        found.push_back({cell, model.cell_value(saved), model.cell_value(now.value)});
      }
    }
  }
  return found;
}

Check Workbook::check(Engine& engine, const Report& report, const Recalculation& recalculation,
                      double tolerance) {
  const Calculated book{state_->model.contents(), calculator_of(*state_).layout(engine),
                        report.cycles, report.warnings, recalculation};
  return workbook::check(engine, book, differences(tolerance), tolerance);
}

}  // namespace filldown
