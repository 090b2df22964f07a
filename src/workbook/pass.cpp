#include "workbook/pass.hpp"

#include <memory>
#include <utility>
#include <vector>

#include "workbook/layout.hpp"
#include "workbook/store.hpp"

namespace filldown::workbook {
namespace {

/// Whether its results are just part of a column, so that the engine can write them to the cells.
bool is_in_place(const Group& group) {
  return group.direction == Direction::down && !group.fill.spills &&
         filled_area(group) == own_area(group);
}

/// The memory for the results of a batch.
class Room {
 public:
  Room(Grid& grid, std::span<const Group> groups) {
    std::size_t size = 0;
    for (const Group& group : groups) size += is_in_place(group) ? 0 : group.count;
    numbers_ = std::make_unique_for_overwrite<double[]>(size);
    tags_ = std::make_unique_for_overwrite<Tag[]>(size);
    results.reserve(groups.size());
    for (std::size_t used = 0; const Group& group : groups) {
      if (is_in_place(group)) {
        results.push_back(grid.open(own_area(group)));
        results.back().wants_whole_arrays = false;
        continue;
      }
      const std::size_t count = group.count;
      results.push_back({{numbers_.get() + used, count}, {tags_.get() + used, count}});
      results.back().wants_whole_arrays = false;
      used += count;
    }
  }

  std::vector<Results> results;

 private:
  std::unique_ptr<double[]> numbers_;
  std::unique_ptr<Tag[]> tags_;
};

/// The engine has voided the results, but a cycle must have values to start from.
void restore_loaded_values(Grid& grid, std::span<const Group> groups) {
  for (const Group& group : groups) {
    if (!is_in_place(group)) continue;
    for_each_cell(own_area(group), [&](Cell cell) { grid.set(cell, grid.loaded_value(cell)); });
  }
}

std::uint64_t& cells_on(Backend backend, Report& report) {
  if (backend == Backend::opencl) return report.opencl_cells;
  return backend == Backend::reference ? report.reference_cells : report.cpu_cells;
}

void list(const Pass& pass, const Group& group, Outcome outcome, Report& report) {
  const Contents& contents = pass.contents;
  const Area area = own_area(group);
  if (outcome.status != Status::done) {
    report.warnings.push_back(warning_for(contents, area,
                                          "the engine did not calculate it: " + outcome.message,
                                          Warning::Result::error));
    return;
  }
  for (const Cycle& cycle : outcome.cycles) {
    report.cycles.push_back(cycle);
    for (const Area& kept : cycle.areas) {
      if (!cycle.iterated) cells_on(outcome.backend, report) -= cell_count(kept);
    }
    if (!cycle.iterated || cycle.converged) continue;
    report.warnings.push_back(warning_for(contents, cycle.areas.front(),
                                          "its circular reference did not converge",
                                          Warning::Result::last_step));
  }
  cells_on(outcome.backend, report) += group.count;
  if (!pass.lists_groups) return;
  const double milliseconds = 1000 * outcome.seconds;
  report.groups.push_back({area, contents.catalog.formula_text(group.first).value_or(""),
                           std::move(outcome), milliseconds});
}

}  // namespace

void run_pass(const Pass& pass, std::span<const Group> groups, Report& report) {
  Contents& contents = pass.contents;
  const std::uint64_t before = report.cpu_cells + report.opencl_cells + report.reference_cells;
  const Progress counted_on = [&](std::uint64_t done, std::uint64_t total) {
    pass.progress(before + done, before + total);
  };
  Room room(contents.grid, groups);
  std::vector<Outcome> outcomes;
  try {
    outcomes = pass.engine.evaluate(groups, pass.cells, room.results, pass.recalculation,
                                    pass.progress ? counted_on : Progress());
    for (Results& results : room.results) intern_texts(contents.texts, results);
  } catch (const OverBudget& refusal) {
    restore_loaded_values(contents.grid, groups);
    throw OverBudget(refusal.cell(), contents.catalog.address(area_of(refusal.cell())),
                     pass.recalculation.memory_bytes);
  } catch (...) {
    restore_loaded_values(contents.grid, groups);
    throw;
  }

  // Storing a spill may move a column, so all lent memory is given back first.
  for (const Group& group : groups) {
    if (is_in_place(group)) contents.grid.close(own_area(group));
  }
  if (pass.lists_groups) report.groups.reserve(report.groups.size() + groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!is_in_place(groups[i])) store_results(contents, groups[i], room.results[i]);
    list(pass, groups[i], std::move(outcomes[i]), report);
  }
}

}  // namespace filldown::workbook
