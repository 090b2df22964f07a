#include "workbook/pivot_tables.hpp"

#include <algorithm>

#include "workbook/calculator.hpp"
#include "workbook/edited_names.hpp"

namespace filldown::workbook {

std::vector<Area> source_areas(const Engine& engine, const Contents& contents,
                               const PivotTable& pivot) {
  std::vector<Area> areas;
  const Cell cell = {.sheet = pivot.area.sheet};
  for (const auto& [text, notation] : pivot.sources) {
    const Expected<Tokens> tokens = parse(text, {cell, notation, &contents.catalog});
    if (!tokens) continue;
    const Expected<Formula> formula =
        engine.compile(*tokens, {contents.dialect, true, &contents.catalog, cell});
    if (!formula) continue;
    for (const Area& area : areas_read({*formula, cell})) {
      // A name that grows with its data, through OFFSET, only tells where it starts.
      areas.push_back(formula->is_volatile() ? whole_sheet(area.sheet) : area);
    }
  }
  return areas;
}

namespace {

std::vector<Area> edited_areas(const Contents& contents) {
  std::vector<Area> edits = users_of_edited_names(contents);
  for (const Cell cell : contents.edited) edits.push_back(area_of(cell));
  return edits;
}

/// Where the file has no value, only the reach of the edits tells what they have changed.
std::optional<Cell> find_change(const Contents& contents, const Area& source,
                                std::span<const Area> reach) {
  std::optional<Cell> found;
  const auto search = [&](const Area& area, bool is_reached) {
    contents.grid.for_each_stored(area, [&](Cell cell, Value value) {
      const Value saved = contents.grid.loaded_value(cell);
      if (found || value == saved || (!is_reached && saved.tag == Tag::blank)) return;
      if (contents.edited.contains(cell) || !is_as_saved(contents, saved, value)) found = cell;
    });
  };
  for (const Area& area : reach) search(intersection(area, source), true);
  if (!found) search(source, false);
  return found;
}

std::optional<Cell> find_loss(const Grid& grid, const Area& source, std::span<const Area> unknown) {
  std::optional<Cell> found;
  for (const Area& area : unknown) {
    grid.for_each_stored(intersection(area, source), [&](Cell cell, Value) {
      const Tag saved = grid.loaded_value(cell).tag;
      if (!found && saved != Tag::blank && saved != Tag::error) found = cell;
    });
  }
  return found;
}

}  // namespace

template <class FindCause>
void OutdatedPivots::add_where(FindCause find_cause) {
  std::erase_if(others_, [&](const Unchanged& other) {
    return std::ranges::any_of(other.sources, [&](const Area& source) {
      const std::optional<Cell> cause = find_cause(source);
      if (cause) found_.push_back({other.pivot, *cause});
      return cause.has_value();
    });
  });
}

OutdatedPivots::OutdatedPivots(const Engine& engine, const Contents& contents,
                               Calculator& calculator)
    : contents_(contents) {
  if (contents.pivot_tables.empty()) return;
  const std::vector<Area> edits = edited_areas(contents);
  if (edits.empty()) return;
  for (const PivotTable& pivot : contents.pivot_tables) {
    others_.push_back({&pivot, source_areas(engine, contents, pivot)});
  }
  std::vector<Area> reach = calculator.reach_of(engine, edits);
  reach.insert(reach.begin(), edits.begin(), edits.end());
  add_where([&](const Area& source) { return find_change(contents, source, reach); });
}

bool OutdatedPivots::add_over(std::span<const Area> unknown) {
  const std::size_t before = found_.size();
  add_where([&](const Area& source) { return find_loss(contents_.grid, source, unknown); });
  return found_.size() > before;
}

void warn_of_pivot_tables(const Engine& engine, const Contents& contents, Calculator& calculator,
                          Report& report) {
  for (const auto& [pivot, cause] : calculator.outdated_pivots(engine).found()) {
    report.warnings.push_back(
        {Area{}, "",
         "the pivot table \"" + pivot->name + "\" on " +
             quote_sheet(contents.catalog.sheet_name(pivot->area.sheet)) +
             " is out of date, as is what reads it: its source has changed at " +
             contents.catalog.address(area_of(cause)) + "; refresh it in a spreadsheet program"});
  }
}

void warn_of_pivot_tables(const Engine& engine, const Snapshot& start,
                          std::vector<Warning>& warnings) {
  const Contents& contents = *start.contents;
  if (contents.pivot_tables.empty()) return;
  const std::vector<Group> groups = all_groups(engine, start.layout);
  const CellRanges reach(with_reach(edited_areas(contents), Dependencies(groups), groups));
  for (const PivotTable& pivot : contents.pivot_tables) {
    if (std::ranges::any_of(source_areas(engine, contents, pivot),
                            [&](const Area& source) { return reach.overlaps(source); })) {
      warnings.push_back({Area{}, "",
                          "the pivot table \"" + pivot.name +
                              "\" is not refreshed, though scenarios may change its source"});
    }
  }
}

}  // namespace filldown::workbook
