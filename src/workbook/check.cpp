// A difference may only be inherited: where Excel's solver stopped a little short, all that reads
// the result is off too, by any amount. So each cell that differs is calculated again from the
// *saved* values of what it reads. If that gives its saved value it is not at fault, and is listed
// only if it depends on a cell that is.

#include "workbook/check.hpp"

#include <algorithm>
#include <cmath>

#include "workbook/calculator.hpp"
#include "workbook/cell_ranges.hpp"
#include "workbook/dependents.hpp"
#include "workbook/lone_results.hpp"

namespace filldown::workbook {
namespace {

/// Microsoft states 1e-7 for IRR and RATE, and 3e-7 for the inverse distributions. The rest leaves
/// room for arithmetic on the result in the same formula.
constexpr double solver_tolerance = 1e-6;

class Checker {
 public:
  Checker(Engine& engine, const Calculated& book, double tolerance)
      : engine_(engine),
        book_(book),
        contents_(book.contents),
        tolerance_(tolerance),
        max_change_(with_own_settings(book.contents, book.recalculation).max_change),
        groups_(all_groups(engine, book.layout)),
        dependents_(book.contents, groups_, book.recalculation),
        iterated_(cycle_areas([](const Cycle& cycle) { return cycle.iterated; })) {}

  Check check(std::vector<Difference> differences) && {
    const CellRanges calculated = calculated_cells();
    const CellRanges unrepeatable = with_readers(unrepeatable_cells());
    Check result;
    for_each_formula_cell([&](Cell cell) {
      if (!calculated.contains(cell)) {
        ++result.uncalculated_cells;
      } else if (unrepeatable.contains(cell)) {
        ++result.unrepeatable_cells;
      } else if (contents_.grid.loaded_value(cell).tag == Tag::blank) {
        ++result.unsaved_cells;
      }
    });
    std::erase_if(differences, [&](const Difference& difference) {
      return unrepeatable.contains(difference.cell) ||
             (contents_.formulas.find(difference.cell) && !calculated.contains(difference.cell));
    });
    const CellRanges wrong = with_readers(cells_at_fault(differences, calculated));
    std::erase_if(differences, [&](const Difference& each) { return !wrong.contains(each.cell); });
    result.differences = std::move(differences);
    return result;
  }

 private:
  CellRanges with_readers(std::vector<Area> areas) {
    for (const Area& reader : dependents_.of(areas)) areas.push_back(reader);
    // With the cells that their spills have left.
    const CellRanges found(areas);
    for (const auto& [anchor, loaded] : contents_.loaded_spills) {
      if (found.contains(anchor)) areas.push_back(loaded);
    }
    return CellRanges(areas);
  }

  template <class Wanted>
  std::vector<Area> cycle_areas(Wanted is_wanted) const {
    std::vector<Area> areas;
    for (const Cycle& cycle : book_.cycles) {
      if (is_wanted(cycle)) areas.insert(areas.end(), cycle.areas.begin(), cycle.areas.end());
    }
    return areas;
  }

  template <class Visit>
  void for_each_formula_cell(Visit visit) const {
    const auto& runs = contents_.formulas.runs();
    for (std::int32_t sheet = 0; sheet < runs.sheet_count(); ++sheet) {
      for (std::int32_t column = 0; column < runs.column_count(sheet); ++column) {
        for (const Run& run : *runs.find(sheet, column)) {
          if (run.part != Part::spilled)
            for_each_cell({sheet, run.row, column, run.rows, 1}, visit);
        }
      }
    }
  }

  CellRanges calculated_cells() const {
    std::vector<Area> areas;
    for (const Group& group : groups_) areas.push_back(filled_area(group));
    std::vector<Area> refused;
    for (const Warning& warning : book_.warnings) {
      if (warning.result == Warning::Result::saved_value) refused.push_back(warning.area);
    }
    return CellRanges(areas)
        .without(CellRanges(refused))
        .without(CellRanges(cycle_areas([](const Cycle& cycle) { return !cycle.iterated; })))
        .without(CellRanges(contents_.unknown));
  }

  std::vector<Area> unrepeatable_cells() {
    std::vector<Area> areas =
        cycle_areas([](const Cycle& cycle) { return cycle.iterated && !cycle.converged; });
    std::vector<Area> sources = areas;
    for (const Area& area : cells_with(Repeatability::none)) {
      sources.push_back(area);
      // One that has its saved value, as where the clock is in a branch not taken, misleads none.
      for_each_cell(area, [&](Cell cell) {
        if (contents_.grid.value(cell) != contents_.grid.loaded_value(cell)) {
          areas.push_back(area_of(cell));
        }
      });
    }
    for (const Area& table : tables_reached_from(sources)) areas.push_back(table);
    return areas;
  }

  std::vector<Area> cells_with(Repeatability repeatability) const {
    std::vector<Area> areas;
    for (const Group& group : book_.layout.groups) {
      if (group.formula.repeatability() == repeatability) areas.push_back(filled_area(group));
    }
    return areas;
  }

  /// By what formulas name, since the cases of a table may take any branch.
  std::vector<Area> tables_reached_from(std::span<const Area> areas) {
    std::vector<Area> tables;
    if (areas.empty() || book_.layout.tables.empty()) return tables;
    for (const GroupSpan& span : dependents_.reached_from(areas)) {
      if (span.group >= std::ssize(book_.layout.groups)) {
        tables.push_back(filled_area(groups_[span.group]));
      }
    }
    return tables;
  }

  /// It passes only because the tolerance is absolute below 1, and so excuses nothing that reads
  /// it.
  bool is_small_but_wrong(Value saved, Value value) const {
    constexpr double rounding_residue = 1e-13;
    const double gap = std::abs(saved.number - value.number);
    return !differ(saved, value, tolerance_, contents_.dialect) &&
           gap > std::max(rounding_residue,
                          std::max(tolerance_, solver_tolerance) * std::abs(saved.number));
  }

  /// The values as they were saved, where they were.
  Grid saved_values() const {
    Grid saved;
    for (std::int32_t sheet = 0; sheet < contents_.catalog.sheet_count(); ++sheet) {
      for_each_value(contents_.grid, sheet, [&](Cell cell, Value value) {
        const Value loaded = contents_.grid.loaded_value(cell);
        const bool is_known = loaded.tag != Tag::blank && !contents_.edited.contains(cell) &&
                              (!is_small_but_wrong(loaded, value) || iterated_.contains(cell));
        saved.load(cell, is_known ? loaded : value);
      });
    }
    return saved;
  }

  std::vector<Area> cells_at_fault(std::span<const Difference> differences,
                                   const CellRanges& calculated) {
    std::vector<Area> faults;
    std::vector<Area> areas;
    for (const Difference& difference : differences) {
      // A cell that a spill has left has no formula to try.
      (calculated.contains(difference.cell) ? areas : faults).push_back(area_of(difference.cell));
    }
    if (areas.empty()) return faults;
    const CellRanges differing(areas);
    const Grid saved = saved_values();
    const LentCells cells(contents_, saved);
    for (const Group& group : book_.layout.groups) {
      if (!differing.overlaps(filled_area(group))) continue;
      // Within a group, a cell would read the new values of the others.
      const bool reads_itself = std::ranges::any_of(
          areas_read(group), [&](const Area& read) { return overlap(read, own_area(group)); });
      const std::int32_t step = reads_itself ? 1 : group.count;
      for (std::int32_t first = 0; first < group.count; first += step) {
        const Group part = part_of(group, first, step);
        if (differing.overlaps(filled_area(part))) find_faults(part, cells, differing, faults);
      }
    }
    find_faults_in_tables(differing, faults);
    return faults;
  }

  /// A file holds no values from within a case, so a table can only be allowed a wider tolerance.
  void find_faults_in_tables(const CellRanges& differing, std::vector<Area>& faults) {
    const CellRanges approximate(tables_reached_from(cells_with(Repeatability::approximate)));
    const CellRanges iterated(
        tables_reached_from(cycle_areas([](const Cycle& cycle) { return cycle.iterated; })));
    const Grid& grid = contents_.grid;
    for (const DataTable& table : book_.layout.tables) {
      double tolerance = tolerance_;
      if (approximate.overlaps(table.area)) tolerance = std::max(tolerance, solver_tolerance);
      if (iterated.overlaps(table.area)) tolerance = std::max(tolerance, max_change_);
      for_each_cell(table.area, [&](Cell cell) {
        if (differing.contains(cell) &&
            differ(grid.loaded_value(cell), grid.value(cell), tolerance, contents_.dialect)) {
          faults.push_back(area_of(cell));
        }
      });
    }
  }

  void find_faults(const Group& group, const Cells& saved, const CellRanges& differing,
                   std::vector<Area>& faults) {
    const LoneResults trial(engine_, group, saved, book_.recalculation);
    const bool is_approximate = group.formula.repeatability() == Repeatability::approximate;
    const double tolerance = is_approximate ? std::max(tolerance_, solver_tolerance) : tolerance_;
    for_each_cell(filled_area(group), [&](Cell cell) {
      if (differing.contains(cell) && !follows(cell, trial, tolerance))
        faults.push_back(area_of(cell));
    });
  }

  /// Whether the saved value of a cell is the one that a trial gave.
  bool follows(Cell cell, const LoneResults& trial, double tolerance) const {
    const Value saved = contents_.grid.loaded_value(cell);
    const Value value = trial.at(cell);
    if (saved.tag == Tag::text && value.tag == Tag::text) {
      return trial.text(saved, contents_.texts) == trial.text(value, contents_.texts);
    }
    if (!differ(saved, value, tolerance, contents_.dialect)) return true;
    return iterated_.contains(cell) && saved.tag == Tag::number && value.tag == Tag::number &&
           std::abs(saved.number - value.number) <= max_change_;
  }

  Engine& engine_;
  const Calculated& book_;
  const Contents& contents_;
  double tolerance_;
  double max_change_;
  std::vector<Group> groups_;
  Dependents dependents_;
  CellRanges iterated_;
};

}  // namespace

bool differ(Value saved, Value value, double tolerance, const Dialect& dialect) {
  const auto is_number = [&](Value v) {
    return v.tag == Tag::number || (v.tag == Tag::boolean && dialect.open_formula);
  };
  if (!is_number(saved) || !is_number(value)) return saved != value;
  const double scale = std::max({1.0, std::abs(saved.number), std::abs(value.number)});
  return std::abs(saved.number - value.number) > tolerance * scale;
}

Check check(Engine& engine, const Calculated& book, std::vector<Difference> differences,
            double tolerance) {
  return Checker(engine, book, tolerance).check(std::move(differences));
}

}  // namespace filldown::workbook
