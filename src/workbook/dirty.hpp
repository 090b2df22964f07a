// Finding the cells that must be recalculated.
#pragma once

#include <span>

#include "workbook/cell_set.hpp"
#include "workbook/schedule.hpp"

namespace filldown::workbook {

/// The cells filled by volatile formulas, and by formulas that lie in `changed_areas` or read
/// them, directly or not. The work follows the number of groups and of dirty spans, not of cells.
CellSet find_dirty(const Contents& contents, const Schedule& schedule,
                   std::span<const Area> changed_areas);

/// Calls `visit(Area)` for each longest part of a node's area that is in `cells`.
template <class Visit>
void for_each_span(const CellSet& cells, const Node& node, Visit visit) {
  Area span;
  cells.for_each_run(node.area, [&](const Area& run) {
    if (!is_empty(span) && end_column(span) == run.column) {
      ++span.columns;
    } else {
      if (!is_empty(span)) visit(span);
      span = run;
    }
    return true;
  });
  if (!is_empty(span)) visit(span);
}

}  // namespace filldown::workbook
