// Pivot tables are not refreshed, so an edit can leave one out of date.
#pragma once

#include <span>
#include <vector>

#include "filldown/workbook.hpp"
#include "workbook/snapshot.hpp"

namespace filldown::workbook {

class Calculator;

std::vector<Area> source_areas(const Engine& engine, const Contents& contents,
                               const PivotTable& pivot);

/// The pivot tables whose sources the edits have changed. Borrows the contents for life.
class OutdatedPivots {
 public:
  struct Found {
    const PivotTable* pivot;
    /// A cell of its source that has changed.
    Cell cause;
  };

  /// The calculator has brought the groups up to date.
  OutdatedPivots(const Engine& engine, const Contents& contents, Calculator& calculator);

  /// Adds those whose sources would lose a saved value if these cells became unknown. Returns
  /// whether there are any.
  bool add_over(std::span<const Area> unknown);
  std::span<const Found> found() const { return found_; }

 private:
  struct Unchanged {
    const PivotTable* pivot;
    std::vector<Area> sources;
  };

  template <class FindCause>
  void add_where(FindCause find_cause);

  const Contents& contents_;
  std::vector<Found> found_;
  /// None if nothing was edited.
  std::vector<Unchanged> others_;
};

/// After a recalculation: adds a warning for each that is outdated.
void warn_of_pivot_tables(const Engine& engine, const Contents& contents, Calculator& calculator,
                          Report& report);
/// For scenarios: adds one for each pivot table whose source the inputs or the edits may change.
void warn_of_pivot_tables(const Engine& engine, const Snapshot& start,
                          std::vector<Warning>& warnings);

}  // namespace filldown::workbook
