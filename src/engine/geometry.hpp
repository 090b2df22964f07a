// Where groups lie, and what they reach.
#pragma once

#include <vector>

#include "filldown/engine.hpp"

namespace filldown::engine {

Area area_of(const Group& group);

// Empty if they do not meet.
Area intersection(const Area& a, const Area& b);

constexpr bool is_empty(const Area& area) { return area.rows <= 0 || area.columns <= 0; }

// The column of a group that runs down; the row of one that runs across.
int line_of(const Group& group);

// The cells of a group from its `first`.
Group part_of(const Group& group, int first, int count);

// Whether the reference, from any cell of `from`, meets the area.
bool reaches(const Reference& reference, const Group& from, const Area& area);

// The positions along a group's line at which one of its references enters or leaves the sheet, or
// the ends of a range pass each other. A plan holds from one to the next.
std::vector<int> turning_points(const Group& group);

// Whether all references of the group's first cell lie on the sheet.
bool starts_on_sheet(const Group& group);

}  // namespace filldown::engine
