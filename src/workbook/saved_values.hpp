// A saved value stands only while it is still true.
//
// A formula that cannot be calculated, and a cycle that is not iterated, keep their saved values
// while all that they read, directly or not, is as it was saved. Otherwise their cells are
// *unknown*, as are all that really read one. Those hold an error whatever their formulas gave, so
// that no IFERROR makes a plausible number of it: #N/A, unless they had another.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "workbook/dependents.hpp"
#include "workbook/layout.hpp"
#include "workbook/pivot_tables.hpp"

namespace filldown::workbook {

/// Whether a result is the saved one, but for last digits that another program may have chosen.
bool is_as_saved(const Contents& contents, Value saved, Value value);

class SavedValues {
 public:
  /// Before a recalculation: gives unknown cells their saved values again. They and the cycles are
  /// then out of date, and so are judged anew.
  void restore(Contents& contents) const;
  /// After it.
  void note_kept_cycles(std::span<const Cycle> cycles);
  /// And then: makes cells unknown, and adds the warnings of the layout to the report, with those
  /// of the data tables that could not be calculated. `dependents` are the layout's.
  void judge(Contents& contents, const Engine& engine, const Layout& layout,
             std::span<const Warning> tables, Dependents& dependents, OutdatedPivots& pivots,
             Report& report);
  bool has_kept_cycles() const { return !cycles_.empty(); }
  void forget_layout() { graph_.reset(); }

  struct Graph {
    /// With the stand-ins.
    std::vector<Group> groups;
    Dependencies dependencies;
  };

 private:
  std::optional<Graph> graph_;
  std::vector<Area> cycles_;
};

}  // namespace filldown::workbook
