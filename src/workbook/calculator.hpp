// Recalculating a workbook, again and again.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "filldown/workbook.hpp"
#include "workbook/compiler.hpp"
#include "workbook/dependents.hpp"
#include "workbook/layout.hpp"
#include "workbook/pass.hpp"
#include "workbook/pivot_tables.hpp"
#include "workbook/saved_values.hpp"
#include "workbook/slice.hpp"
#include "workbook/snapshot.hpp"

namespace filldown::workbook {

/// With the workbook's settings for iteration, in place of each that the host has left alone.
Recalculation with_own_settings(const Contents& contents, Recalculation recalculation);

/// Keeps the groups between recalculations, and knows which of their cells are out of date.
class Calculator {
 public:
  /// Borrows `contents` for life.
  explicit Calculator(Contents& contents) : contents_(contents) {}
  /// For a copy of a snapshot's contents. It calculates only what `wanted` needs, and its reports
  /// list no groups of formulas.
  Calculator(Contents& contents, const Engine& engine, const Snapshot& start,
             std::vector<Area> wanted);

  /// Up to date with the workbook's formulas.
  const Layout& layout(const Engine& engine);
  /// Of all the groups of that layout, for as long as it lasts.
  Dependents& dependents(const Engine& engine);
  Report recalculate(Engine& engine, const Recalculation& recalculation, const Progress& progress);
  /// After the latest recalculation. They are found only on demand, which few scenarios make.
  OutdatedPivots& outdated_pivots(const Engine& engine);

  /// Recalculating a copy of it does what such a recalculation would do here.
  Snapshot snapshot(const Recalculation& recalculation) const;
  /// The formula cells that a recalculation takes up after these edits.
  std::vector<Area> reach_of(const Engine& engine, std::vector<Area> edits);
  /// The cells that hold the last step of something that did not converge.
  std::span<const Area> unsettled() const { return unsettled_; }
  /// Whether the layout is its first, and every cell has a true value that the next recalculation
  /// will leave alone, unless an edit or a volatile formula reaches it.
  bool is_steady() const;
  SlicedCells& cells() { return cells_; }
  /// What formulas have read that `wanted` did not foretell, and that may be out of date.
  std::vector<Area> take_missed() { return cells_.take_missed(); }

 private:
  void adopt(const Engine& engine, Layout layout);
  /// Calculates what is out of date, but for data tables, which join `waiting_tables_`. With
  /// `follows_tables`, none joins, and volatile formulas are taken to be up to date.
  void calculate_groups(Engine& engine, const Progress& progress, bool follows_tables,
                        Report& report);
  /// Forgets how the cycles in these cells have ended, since they are about to be calculated.
  void forget_cycles(std::span<const Group> groups, std::span<const DataTable> tables,
                     Report& report);
  /// Returns why each table that is still waiting could not be calculated.
  std::vector<Warning> calculate_tables(Engine& engine, const Progress& progress, Report& report);
  /// One round of it, with the same result.
  std::vector<Warning> calculate_wave(const Pass& pass, std::span<const DataTable> wave,
                                      std::span<const Cycle> cycles, Report& report);
  /// These areas, and the groups that name them, directly or not.
  std::vector<Area> reach_by_names(const Engine& engine, std::vector<Area> areas);
  /// Adds to the changes the cells that INDIRECT or OFFSET leads to them. To take up all volatile
  /// formulas again would calculate and report twice what no table has touched.
  void note_hidden_readers(const Engine& engine);
  /// The part of the layout that these changes reach, by what formulas name.
  Layout dirty_part(const Engine& engine, std::vector<Area> changed);

  Contents& contents_;
  SlicedCells cells_{contents_};
  Compiler compiler_;
  /// The size of the compiler after its first layout.
  std::size_t compiled_at_first_ = 0;
  std::optional<Layout> layout_;
  std::size_t layouts_made_ = 0;
  /// The latest, with the workbook's own settings.
  Recalculation recalculation_;
  /// Made on demand: the first recalculation seldom needs them.
  std::vector<Group> all_groups_;
  std::optional<Dependents> dependents_;
  std::optional<OutdatedPivots> outdated_pivots_;
  SavedValues saved_values_;
  /// False at first, and after a pass that an exception ended.
  bool is_complete_ = false;
  /// The data tables that are out of date. One that cannot be calculated is tried again each time.
  Formulas::AreasByAnchor waiting_tables_;
  /// The values from before a recalculation that has data tables. A cycle that reads one starts
  /// from these again, not from what it made of the table's old values.
  std::optional<Grid> cycle_starts_;
  std::vector<Area> unsettled_;
  Allowance allowance_;
  /// None for the whole workbook.
  std::optional<std::vector<Area>> wanted_;
  std::vector<Area> left_out_;
};

}  // namespace filldown::workbook
