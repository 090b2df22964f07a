#include "workbook/calculator.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "workbook/table_cases.hpp"

namespace filldown::workbook {
namespace {

/// A spill that changes its area changes who reads whom, which takes another pass. Spills whose
/// sizes depend on each other may never settle.
constexpr int max_passes = 64;
/// The same holds for data tables that read their own results.
constexpr int most_table_rounds = 16;
/// Edits leave compiled formulas behind. Once those may be the most, all are compiled anew.
constexpr std::size_t spare_formulas = 256;

void warn_of_unsettled_spills(const Contents& contents, const Layout& layout, Report& report) {
  for (const Group& group : layout.groups) {
    if (!group.fill.spills) continue;
    for_each_cell(own_area(group), [&](Cell anchor) {
      const Area now = contents.formulas.filled_area(anchor);
      if (now.rows == group.fill.rows && now.columns == group.fill.columns) return;
      report.warnings.push_back(warning_for(contents, area_of(anchor),
                                            "the size of its spill does not settle",
                                            Warning::Result::last_step));
    });
  }
}

void note_unsettled(std::span<const Warning> warnings, std::vector<Area>& areas) {
  for (const Warning& warning : warnings) {
    if (warning.result == Warning::Result::last_step) areas.push_back(warning.area);
  }
}

}  // namespace

Recalculation with_own_settings(const Contents& contents, Recalculation recalculation) {
  const auto [is_enabled, max_steps, max_change] = contents.iteration;
  if (recalculation.cycles != Cycles::iterate) {
    recalculation.cycles = is_enabled ? Cycles::iterate : Cycles::keep;
  }
  constexpr Recalculation unset;
  if (recalculation.max_steps == unset.max_steps) recalculation.max_steps = max_steps;
  if (recalculation.max_change == unset.max_change) recalculation.max_change = max_change;
  return recalculation;
}

Calculator::Calculator(Contents& contents, const Engine& engine, const Snapshot& start,
                       std::vector<Area> wanted)
    : contents_(contents),
      compiler_(start.compiler),
      compiled_at_first_(compiler_.size()),
      recalculation_(start.recalculation),
      allowance_(start.allowance),
      wanted_(std::move(wanted)) {
  adopt(engine, start.layout);
  is_complete_ = true;
}

const Layout& Calculator::layout(const Engine& engine) {
  if (!layout_ || contents_.changes.layout) {
    if (compiler_.size() > 2 * compiled_at_first_ + spare_formulas) compiler_ = {};
    const bool is_first = compiler_.size() == 0;
    adopt(engine, find_groups(contents_, engine, compiler_));
    if (is_first) compiled_at_first_ = compiler_.size();
    contents_.changes.layout = false;
  }
  return *layout_;
}

void Calculator::adopt(const Engine& engine, Layout layout) {
  if (wanted_) {
    std::vector<Area> left_out = slice(layout, contents_, engine, *wanted_);
    // A spill that has grown may bring in formulas that were passed over until now.
    const CellRanges still_left_out(left_out);
    for (const Area& area : left_out_) {
      if (!still_left_out.overlaps(area)) contents_.changes.areas.push_back(area);
    }
    cells_.leave_out(left_out);
    left_out_ = std::move(left_out);
  }
  dependents_.reset();
  saved_values_.forget_layout();
  layout_ = std::move(layout);
  ++layouts_made_;
}

Dependents& Calculator::dependents(const Engine& engine) {
  const Layout& current = layout(engine);
  if (!dependents_) {
    all_groups_ = all_groups(engine, current);
    dependents_.emplace(contents_, all_groups_, recalculation_);
  }
  return *dependents_;
}

OutdatedPivots& Calculator::outdated_pivots(const Engine& engine) {
  if (!outdated_pivots_) outdated_pivots_.emplace(engine, contents_, *this);
  return *outdated_pivots_;
}

Report Calculator::recalculate(Engine& engine, const Recalculation& recalculation,
                               const Progress& progress) {
  const Recalculation before =
      std::exchange(recalculation_, with_own_settings(contents_, recalculation));
  if (before.cycles != recalculation_.cycles) is_complete_ = false;

  outdated_pivots_.reset();
  saved_values_.restore(contents_);
  for (const auto& [anchor, area] : waiting_tables_) contents_.changes.areas.push_back(area);
  waiting_tables_.clear();
  cycle_starts_.reset();
  Report report;
  calculate_groups(engine, progress, /*follows_tables=*/false, report);
  std::vector<Warning> refused;
  try {
    refused = calculate_tables(engine, progress, report);
  } catch (...) {
    // The cycles in the report have not been judged.
    is_complete_ = false;
    throw;
  }
  cycle_starts_.reset();
  is_complete_ = false;
  const Layout& current = layout(engine);
  report.warnings.insert(report.warnings.end(), current.faulty.begin(), current.faulty.end());
  saved_values_.note_kept_cycles(report.cycles);
  if (!current.warnings.empty() || !refused.empty() || saved_values_.has_kept_cycles()) {
    saved_values_.judge(contents_, engine, current, refused, dependents(engine),
                        outdated_pivots(engine), report);
  }
  is_complete_ = true;
  for (const std::string& caveat : contents_.caveats) {
    report.warnings.insert(report.warnings.begin(), {Area{}, "", caveat});
  }
  return report;
}

void Calculator::calculate_groups(Engine& engine, const Progress& progress, bool follows_tables,
                                  Report& report) {
  const Pass pass = {engine, contents_, cells_, recalculation_, progress, !wanted_.has_value()};
  for (int passes = 1;; ++passes) {
    const Layout& current = layout(engine);
    const bool is_partial = std::exchange(is_complete_, false);
    std::vector<Area> changed = std::exchange(contents_.changes.areas, {});
    if (is_partial && (!follows_tables || passes > 1)) add_volatile(current.groups, changed);
    const Layout part = is_partial ? dirty_part(engine, std::move(changed)) : Layout();
    const Layout& dirty = is_partial ? part : current;
    const auto tables = follows_tables ? std::span<const DataTable>() : std::span(dirty.tables);
    for (const DataTable& table : tables) {
      waiting_tables_.try_emplace(first_cell(table.area), table.area);
    }
    forget_cycles(dirty.groups, tables, report);
    if (follows_tables && cycle_starts_) {
      for (const Group& group : dirty.groups) {
        contents_.grid.copy(*cycle_starts_, filled_area(group));
      }
    } else if (!tables.empty() && !cycle_starts_ && recalculation_.cycles == Cycles::iterate) {
      cycle_starts_ = contents_.grid;
    }

    const std::size_t warnings = report.warnings.size();
    run_pass(pass, dirty.groups, report);
    const bool is_last = !contents_.changes.layout || passes == max_passes;
    if (is_last && contents_.changes.layout) warn_of_unsettled_spills(contents_, current, report);
    note_unsettled(std::span(report.warnings).subspan(warnings), unsettled_);
    is_complete_ = true;
    if (is_last) return;
  }
}

void Calculator::forget_cycles(std::span<const Group> groups, std::span<const DataTable> tables,
                               Report& report) {
  if (unsettled_.empty() && report.cycles.empty()) return;
  std::vector<Area> areas;
  for (const Group& group : groups) areas.push_back(own_area(group));
  for (const DataTable& table : tables) areas.push_back(table.area);
  const CellRanges recalculated(areas);
  std::erase_if(unsettled_, [&](const Area& area) {
    return recalculated.overlaps(area) || !contents_.formulas.find(first_cell(area));
  });
  std::erase_if(report.cycles,
                [&](const Cycle& cycle) { return recalculated.overlaps(cycle.areas.front()); });
  std::erase_if(report.warnings, [&](const Warning& warning) {
    return warning.result == Warning::Result::last_step && recalculated.overlaps(warning.area);
  });
}

std::vector<Warning> Calculator::calculate_tables(Engine& engine, const Progress& progress,
                                                  Report& report) {
  if (waiting_tables_.empty()) return {};
  std::vector<DataTable> tables = layout(engine).tables;
  std::erase_if(tables, [&](const DataTable& table) {
    return !waiting_tables_.contains(first_cell(table.area));
  });
  const Pass pass = {engine, contents_, cells_, recalculation_, progress};
  std::vector<Warning> refused;
  for (const std::vector<DataTable>& wave : in_waves(std::move(tables), dependents(engine))) {
    // Tables that read their own results are calculated until those stand.
    Report of_wave;
    std::vector<Warning> refusals;
    bool is_steady = false;
    for (int round = 0; round < most_table_rounds && !is_steady; ++round) {
      const std::vector<Value> before = values_of(wave, contents_.grid);
      of_wave = {.cpu_cells = report.cpu_cells};
      refusals = calculate_wave(pass, wave, report.cycles, of_wave);
      note_hidden_readers(engine);
      is_steady = values_of(wave, contents_.grid) == before ||
                  !any_reads(wave, reach_by_names(engine, contents_.changes.areas));
      of_wave.cpu_cells -= report.cpu_cells;
      calculate_groups(engine, progress, /*follows_tables=*/true, report);
    }
    for (const DataTable& table : is_steady ? std::span<const DataTable>() : wave) {
      of_wave.warnings.push_back(warning_for(
          contents_, table.area, "this data table reads its own results, which do not settle",
          Warning::Result::last_step));
    }
    note_unsettled(of_wave.warnings, unsettled_);
    report.cpu_cells += of_wave.cpu_cells;
    std::ranges::move(of_wave.groups, std::back_inserter(report.groups));
    std::ranges::move(of_wave.warnings, std::back_inserter(report.warnings));
    std::ranges::move(refusals, std::back_inserter(refused));
  }
  return refused;
}

std::vector<Warning> Calculator::calculate_wave(const Pass& pass, std::span<const DataTable> wave,
                                                std::span<const Cycle> cycles, Report& report) {
  std::vector<Warning> refused;
  for (const DataTable& table : wave) {
    Snapshot start = snapshot(pass.recalculation);
    // A case may read a cycle that the table's formula does not read now, and must judge it.
    std::vector<Area>& stale = start.contents->changes.areas;
    for (const Cycle& cycle : cycles) {
      if (!cycle.iterated) stale.insert(stale.end(), cycle.areas.begin(), cycle.areas.end());
    }
    if (auto problem = calculate_table(table, wave, pass, std::move(start), report)) {
      refused.push_back(warning_for(contents_, table.area, std::move(problem->message)));
      waiting_tables_.try_emplace(first_cell(table.area), table.area);
    } else {
      waiting_tables_.erase(first_cell(table.area));
    }
  }
  return refused;
}

std::vector<Area> Calculator::reach_by_names(const Engine& engine, std::vector<Area> areas) {
  for (const Group& group : dirty_part(engine, areas).groups) areas.push_back(filled_area(group));
  return areas;
}

void Calculator::note_hidden_readers(const Engine& engine) {
  // What reads another table waits for that table's wave.
  Dependents without_tables(contents_, layout(engine).groups, recalculation_);
  std::vector<Area>& changed = contents_.changes.areas;
  while (true) {
    const std::vector<Area> readers = without_tables.of(reach_by_names(engine, changed));
    if (readers.empty()) return;
    changed.insert(changed.end(), readers.begin(), readers.end());
  }
}

Layout Calculator::dirty_part(const Engine& engine, std::vector<Area> changed) {
  const Layout& whole = layout(engine);
  const std::size_t edits = changed.size();
  for (const auto& [anchor, wanted] : contents_.blocked_spills) {
    const auto is_in_the_way = [&, area = wanted](const Area& edit) { return overlap(edit, area); };
    if (std::ranges::any_of(std::span(changed).first(edits), is_in_the_way)) {
      changed.push_back(area_of(anchor));
    }
  }
  if (changed.empty()) return {};

  Layout dirty;
  for (const auto& [id, first, count] : dependents(engine).reached_from(changed)) {
    const auto group = static_cast<std::size_t>(id);
    if (group < whole.groups.size()) {
      dirty.groups.push_back(part_of(whole.groups[group], first, count));
    } else {
      dirty.tables.push_back(whole.tables[group - whole.groups.size()]);
    }
  }
  // In a case of a table, a spill may cover other cells than it does now.
  if (std::ranges::any_of(dirty.groups, [](const Group& group) { return group.fill.spills; })) {
    dirty.tables = whole.tables;
  }
  return dirty;
}

std::vector<Area> Calculator::reach_of(const Engine& engine, std::vector<Area> edits) {
  add_volatile(layout(engine).groups, edits);
  const Layout dirty = dirty_part(engine, std::move(edits));
  std::vector<Area> areas;
  for (const Group& group : dirty.groups) areas.push_back(filled_area(group));
  for (const DataTable& table : dirty.tables) areas.push_back(table.area);
  return areas;
}

bool Calculator::is_steady() const {
  return layouts_made_ == 1 && contents_.unknown.empty() && !saved_values_.has_kept_cycles() &&
         waiting_tables_.empty() && unsettled_.empty();
}

Snapshot Calculator::snapshot(const Recalculation& recalculation) const {
  Snapshot snapshot = {copy_of(contents_), compiler_, with_own_settings(contents_, recalculation),
                       allowance_};
  snapshot.is_all_stale = !is_complete_ || recalculation_.cycles != snapshot.recalculation.cycles;
  saved_values_.restore(*snapshot.contents);
  std::vector<Area>& stale = snapshot.contents->changes.areas;
  for (const auto& [anchor, area] : waiting_tables_) stale.push_back(area);
  // A scenario must find out for itself that these do not converge.
  stale.insert(stale.end(), unsettled_.begin(), unsettled_.end());
  return snapshot;
}

}  // namespace filldown::workbook
