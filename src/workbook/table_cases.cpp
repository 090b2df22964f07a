#include "workbook/table_cases.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <string>
#include <utility>

#include "workbook/precision.hpp"
#include "workbook/sandbox.hpp"

namespace filldown::workbook {
namespace {

/// What a case costs beside its cells.
constexpr std::int64_t least_cells_of_case = 1000;

Diagnostic too_much_work() {
  return {Diagnostic::Cause::limit, "the cases of a data table may calculate at most " +
                                        std::to_string(Allowance().cells) + " cells in all"};
}

/// Cells whose inputs take the same values share a case, and so share their random numbers.
class TableCases {
 public:
  TableCases(const DataTable& table, Contents& contents)
      : table_(table), contents_(contents), first_(table.area) {
    for (const DataTable::Input& input : table.inputs) {
      if (input.value.top.relative) first_.rows = 1;
      if (input.value.left.relative) first_.columns = 1;
    }
  }

  /// `before` is how many cells the progress has counted so far.
  std::optional<Diagnostic> calculate(const Pass& pass, Snapshot start, std::uint64_t before) {
    const std::int64_t count = cell_count(table_.area) / cell_count(first_);
    if (start.allowance.depth == 0) {
      return Diagnostic{Diagnostic::Cause::limit, "data tables may be nested at most " +
                                                      std::to_string(Allowance().depth) + " deep"};
    }
    start.allowance = {start.allowance.cells / count, start.allowance.depth - 1};
    if (start.allowance.cells < least_cells_of_case) return too_much_work();
    std::vector<Cell> inputs;
    for (const DataTable::Input& input : table_.inputs) inputs.push_back(input.cell);
    if (auto problem = start.open_inputs(pass.engine, std::move(inputs))) return problem;

    Sandbox sandbox(pass.engine, start, {cells_named(table_.formula, table_.area)});
    for (std::int64_t index = 0; index < count; ++index) {
      const Area cells = cells_of_case(index);
      sandbox.calculate(values_for(cells), &contents_.texts, start.recalculation.seed,
                        number_for(cells, start.recalculation.number));
      // The workbook may itself be a slice, which must learn of them.
      for (const Area& area : sandbox.newly_found()) pass.cells.is_calculated(area);
      if (sandbox.varying_cells() > start.allowance.cells) return too_much_work();
      if (sandbox.has_unknown_outputs()) {
        return Diagnostic{Diagnostic::Cause::unsupported,
                          "this data table needs a formula that cannot be calculated"};
      }
      is_settled_ = is_settled_ && sandbox.is_settled();
      keep_results(cells, sandbox.contents());
      if (pass.progress) pass.progress(before + results_.size(), before + cell_count(table_.area));
    }
    return {};
  }

  /// Not before the last case, since a header may be one of the table's own cells.
  void store() const {
    for (const auto& [cell, value] : results_) contents_.grid.set(cell, value);
  }
  bool is_settled() const { return is_settled_; }

 private:
  Area cells_of_case(std::int64_t index) const {
    const std::int32_t across = table_.area.columns / first_.columns;
    Area cells = first_;
    cells.row += static_cast<std::int32_t>(index / across);
    cells.column += static_cast<std::int32_t>(index % across);
    return cells;
  }

  std::vector<Value> values_for(const Area& cells) const {
    std::vector<Value> values;
    for (const DataTable::Input& input : table_.inputs) {
      values.push_back(contents_.grid.value(first_cell(cells_named(input.value, cells))));
    }
    return values;
  }

  /// Each case draws its own random numbers.
  static std::uint64_t number_for(const Area& cells, std::uint64_t recalculation_number) {
    const std::array place = {cells.sheet, cells.row, cells.column};
    return XXH3_64bits_withSeed(place.data(), sizeof(place), recalculation_number);
  }

  void keep_results(const Area& cells, const Contents& calculated) {
    for_each_cell(cells, [&](Cell cell) {
      Value value = calculated.grid.value(first_cell(cells_named(table_.formula, area_of(cell))));
      if (value.tag == Tag::blank) value = Value::of_number(0);
      value = contents_.texts.adopt(value, &calculated.texts);
      results_.emplace_back(cell, at_precision(contents_, cell, value));
    });
  }

  const DataTable& table_;
  Contents& contents_;
  /// The cells of the first case.
  Area first_;
  std::vector<std::pair<Cell, Value>> results_;
  bool is_settled_ = true;
};

}  // namespace

std::vector<std::vector<DataTable>> in_waves(std::vector<DataTable> tables,
                                             Dependents& dependents) {
  // A table is reached by more tables than is any that it reads, counting each as reaching itself.
  std::vector<std::size_t> sources(tables.size());
  if (tables.size() > 1) {
    for (const DataTable& source : tables) {
      const CellRanges reach(dependents.of({&source.area, 1}));
      for (std::size_t i = 0; i < tables.size(); ++i) {
        if (&tables[i] == &source || reach.overlaps(tables[i].area)) ++sources[i];
      }
    }
  }
  std::vector<std::vector<DataTable>> waves(tables.size() + 1);
  for (std::size_t i = 0; i < tables.size(); ++i) waves[sources[i]].push_back(std::move(tables[i]));
  std::erase_if(waves, [](const auto& wave) { return wave.empty(); });
  return waves;
}

bool any_reads(std::span<const DataTable> tables, std::span<const Area> areas) {
  const CellRanges cells(areas);
  return std::ranges::any_of(tables, [&](const DataTable& table) {
    return std::ranges::any_of(table.inputs, [&](const DataTable::Input& input) {
      return cells.overlaps(cells_named(input.value, table.area)) ||
             cells.overlaps(cells_named(table.formula, table.area));
    });
  });
}

std::vector<Value> values_of(std::span<const DataTable> tables, const Grid& grid) {
  std::vector<Value> values;
  for (const DataTable& table : tables) {
    for_each_cell(table.area, [&](Cell cell) { values.push_back(grid.value(cell)); });
  }
  return values;
}

std::optional<Diagnostic> calculate_table(const DataTable& table, std::span<const DataTable> wave,
                                          const Pass& pass, Snapshot start, Report& report) {
  Contents& contents = pass.contents;
  const auto started = std::chrono::steady_clock::now();
  const Area& area = table.area;
  contents.changes.areas.push_back(area);
  const std::uint64_t before = report.cpu_cells + report.opencl_cells + report.reference_cells;
  for (const DataTable& each : wave) {
    for_each_cell(each.area, [&, &formulas = start.contents->formulas](Cell cell) {
      if (formulas.find(cell) != nullptr) formulas.remove(cell);
    });
  }
  TableCases cases(table, contents);
  if (table.inputs.empty()) {
    for_each_cell(area, [&](Cell cell) { contents.grid.set(cell, Value::of_error(Error::ref)); });
  } else if (auto problem = cases.calculate(pass, std::move(start), before)) {
    for_each_cell(area,
                  [&](Cell cell) { contents.grid.set(cell, contents.grid.loaded_value(cell)); });
    return problem;
  }
  cases.store();

  if (!cases.is_settled()) {
    report.warnings.push_back(warning_for(
        contents, area, "a circular reference did not converge in a case of this data table",
        Warning::Result::last_step));
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - started;
  report.cpu_cells += cell_count(area);
  report.groups.push_back(
      {area, contents.catalog.formula_text(first_cell(area)).value_or(""),
       Outcome{.backend_reason = BackendReason::no_kernel, .seconds = time.count()},
       1000 * time.count()});
  return {};
}

}  // namespace filldown::workbook
