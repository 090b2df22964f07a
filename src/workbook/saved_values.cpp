#include "workbook/saved_values.hpp"

#include <algorithm>

#include "workbook/cell_ranges.hpp"
#include "workbook/check.hpp"
#include "workbook/edited_names.hpp"
#include "workbook/stand_in.hpp"

namespace filldown::workbook {
namespace {

/// Each change that a warning can name takes a search of its own.
constexpr std::size_t most_named_changes = 16;

/// Adds a cell to vertical runs.
void extend_runs(std::vector<Area>& runs, Cell cell) {
  if (!runs.empty() && runs.back().columns == 1 &&
      cell == Cell{runs.back().sheet, end_row(runs.back()), runs.back().column}) {
    ++runs.back().rows;
  } else {
    runs.push_back(area_of(cell));
  }
}

/// Cells that are not as they were saved.
struct Departure {
  std::vector<Area> areas;
  /// As the end of a warning.
  std::string words;
};

std::vector<Area> calculated_departures(const Contents& contents) {
  const Grid& grid = contents.grid;
  std::vector<Area> areas;
  for (std::int32_t sheet = 0; sheet < contents.catalog.sheet_count(); ++sheet) {
    grid.for_each_changed(sheet, [&](Cell cell, Value value) {
      const Value saved = grid.loaded_value(cell);
      if (is_as_saved(contents, saved, value)) return;
      // That a formula was saved with no value says nothing against what reads it.
      const Run* run = saved.tag == Tag::blank ? contents.formulas.find(cell) : nullptr;
      if (run == nullptr || run->part == Part::spilled) extend_runs(areas, cell);
    });
  }
  return areas;
}

/// The edits come first.
std::vector<Departure> find_departures(const Contents& contents, const OutdatedPivots& pivots) {
  std::vector<Departure> found;
  const auto add = [&](std::span<const Area> areas, const char* before, const char* after) {
    for (const Area& area : areas) {
      if (found.size() == most_named_changes) found.push_back({{}, "what it reads has changed"});
      if (found.size() <= most_named_changes) {
        found.push_back({{}, before + contents.catalog.address(area) + after});
      }
      found.back().areas.push_back(area);
    }
  };
  std::vector<Area> edits;
  for (const Cell cell : contents.edited) {
    const bool is_same = contents.grid.value(cell) == contents.grid.loaded_value(cell);
    if (!is_same || contents.formulas.find(cell) != nullptr) extend_runs(edits, cell);
  }
  add(edits, "it depends on the edit of ", "");
  if (std::vector<Area> users = users_of_edited_names(contents); !users.empty()) {
    found.insert(found.begin(), {std::move(users), "it depends on the edit of a name"});
  }
  for (const auto& [pivot, cause] : pivots.found())
    add({&pivot->area, 1}, "it depends on the pivot table in ", ", which is out of date");
  add(calculated_departures(contents), "it depends on ", ", which does not have its saved value");
  return found;
}

/// A spill that is unknown might cover the blank cells below it and beside it.
void add_room_to_spill(const Contents& contents, const Area& area, std::vector<Area>& areas) {
  const Cell anchor = first_cell(area);
  const Run* run = contents.formulas.find(anchor);
  if (run == nullptr || run->part != Part::dynamic_anchor) return;
  Area below = {area.sheet, end_row(area), area.column, max_rows - end_row(area), area.columns};
  Area beside = {area.sheet, area.row, end_column(area), area.rows, max_columns - end_column(area)};
  contents.grid.for_each_stored(Area(below), [&](Cell cell, Value value) {
    if (value.tag != Tag::blank) below.rows = std::min(below.rows, cell.row - below.row);
  });
  contents.grid.for_each_stored(Area(beside), [&](Cell cell, Value value) {
    if (value.tag != Tag::blank)
      beside.columns = std::min(beside.columns, cell.column - beside.column);
  });
  for (const Area& room : {below, beside}) {
    if (!is_empty(room)) areas.push_back(room);
  }
}

class Judge {
 public:
  /// The volatile groups from `first_unsure` on are taken to read every cell that has changed.
  Judge(const Contents& contents, const SavedValues::Graph& graph, std::size_t first_unsure,
        const OutdatedPivots& pivots)
      : contents_(contents) {
    for (Departure& departure : find_departures(contents, pivots)) {
      std::vector<Area>& areas = departure.areas;
      add_volatile(std::span(graph.groups).subspan(first_unsure), areas);
      causes_.push_back({CellRanges(with_reach(std::move(areas), graph.dependencies, graph.groups)),
                         std::move(departure.words)});
    }
  }

  /// Cuts the warning where its cells fare differently. An array formula fares as one.
  void judge(const Warning& warning) {
    const Area& area = warning.area;
    const bool is_plain = contents_.formulas.find(first_cell(area))->part == Part::plain;
    Area part = {area.sheet, area.row, area.column, is_plain ? 1 : area.rows, area.columns};
    for (std::string_view cause = cause_for(part); part.row < end_row(area);) {
      const Area next = {area.sheet, end_row(part), area.column, 1, 1};
      const std::string_view next_cause = next.row < end_row(area) ? cause_for(next) : "";
      if (next.row < end_row(area) && next_cause == cause) {
        ++part.rows;
        continue;
      }
      warn({&part, 1}, warning.reason, cause);
      part = next;
      cause = next_cause;
    }
  }

  void judge(const Cycle& cycle) {
    for (const Area& area : cycle.areas) {
      if (const std::string_view cause = cause_for(area); !cause.empty()) {
        return warn(cycle.areas, "it is part of a circular reference", cause);
      }
    }
  }

  std::span<const Warning> warnings() const { return warnings_; }

  /// The cells that were judged to be unknown, and those that read them.
  std::vector<Area> spread(Dependents& dependents) const {
    std::vector<Area> unknown = unknown_;
    std::vector<Area> sources = unknown_;
    for (const Area& area : unknown_) add_room_to_spill(contents_, area, sources);
    for (bool has_new_room = true; has_new_room;) {
      const std::vector<Area> readers = dependents.of(sources);
      unknown.insert(unknown.end(), readers.begin(), readers.end());
      sources.insert(sources.end(), readers.begin(), readers.end());
      const std::size_t searched = sources.size();
      for (const Area& area : readers) add_room_to_spill(contents_, area, sources);
      has_new_room = sources.size() > searched;
    }
    return unknown;
  }

 private:
  struct Cause {
    CellRanges reach;
    std::string words;
  };

  /// Empty if the saved values stand.
  std::string_view cause_for(const Area& area) const {
    const Cell first = first_cell(area);
    const Tag saved = contents_.grid.loaded_value(first).tag;
    if ((saved == Tag::blank || (saved == Tag::error && contents_.may_hold_unknowns)) &&
        !contents_.edited.contains(first)) {
      return "it has no saved value";
    }
    const auto cause =
        std::ranges::find_if(causes_, [&](const Cause& each) { return each.reach.overlaps(area); });
    return cause != causes_.end() ? std::string_view(cause->words) : "";
  }

  void warn(std::span<const Area> areas, std::string reason, std::string_view cause) {
    if (!cause.empty()) {
      reason.append(", and ").append(cause);
      unknown_.insert(unknown_.end(), areas.begin(), areas.end());
    }
    warnings_.push_back(
        warning_for(contents_, areas.front(), std::move(reason),
                    cause.empty() ? Warning::Result::saved_value : Warning::Result::error));
  }

  const Contents& contents_;
  std::vector<Cause> causes_;
  std::vector<Warning> warnings_;
  std::vector<Area> unknown_;
};

void make_unknown(Contents& contents, std::vector<Area> areas, Report& report) {
  for (const Area& area : areas) {
    for_each_cell(area, [&](Cell cell) {
      if (contents.grid.value(cell).tag == Tag::error) return;
      contents.grid.set(cell, Value::of_error(Error::na));
    });
    report.unknown_cells += cell_count(area);
  }
  contents.unknown = std::move(areas);
}

}  // namespace

bool is_as_saved(const Contents& contents, Value saved, Value value) {
  constexpr double tolerance = 1e-9;
  return !differ(saved, value, tolerance, contents.dialect);
}

void SavedValues::restore(Contents& contents) const {
  std::vector<Area>& changed = contents.changes.areas;
  changed.insert(changed.end(), cycles_.begin(), cycles_.end());
  for (const Area& area : contents.unknown) {
    changed.push_back(area);
    for_each_cell(area, [&](Cell cell) {
      if (contents.formulas.find(cell) == nullptr) return;
      contents.grid.set(
          cell, contents.edited.contains(cell) ? Value{} : contents.grid.loaded_value(cell));
    });
  }
  contents.unknown.clear();
}

void SavedValues::note_kept_cycles(std::span<const Cycle> cycles) {
  cycles_.clear();
  for (const Cycle& cycle : cycles) {
    if (!cycle.iterated) cycles_.insert(cycles_.end(), cycle.areas.begin(), cycle.areas.end());
  }
}

void SavedValues::judge(Contents& contents, const Engine& engine, const Layout& layout,
                        std::span<const Warning> tables, Dependents& dependents,
                        OutdatedPivots& pivots, Report& report) {
  if (!graph_) {
    std::vector<Group> groups = with_stand_ins(contents, engine, layout);
    Dependencies dependencies(groups);
    graph_ = {std::move(groups), std::move(dependencies)};
  }
  // In the cases of a table, INDIRECT and OFFSET may find other cells than they do now.
  const std::size_t first_unsure = tables.empty() ? layout.groups.size() + layout.tables.size() : 0;
  while (true) {
    Judge judge(contents, *graph_, first_unsure, pivots);
    for (const Warning& warning : layout.warnings) judge.judge(warning);
    for (const Warning& warning : tables) judge.judge(warning);
    for (const Cycle& cycle : report.cycles) {
      if (!cycle.iterated) judge.judge(cycle);
    }
    std::vector<Area> unknown = judge.spread(dependents);
    // An unknown cell in the source of a pivot table puts in doubt what reads that table.
    if (pivots.add_over(unknown)) continue;
    report.warnings.insert(report.warnings.end(), judge.warnings().begin(), judge.warnings().end());
    return make_unknown(contents, std::move(unknown), report);
  }
}

}  // namespace filldown::workbook
