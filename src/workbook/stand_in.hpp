// What a formula that cannot be calculated reads.
#pragma once

#include <vector>

#include "workbook/layout.hpp"

namespace filldown::workbook {

/// Appends groups in the place of the formulas of an area that a layout warns of. They name the
/// same cells, and are never calculated. One that is volatile may read any cell.
void add_stand_ins(const Contents& contents, const Engine& engine, const Area& area,
                   std::vector<Group>& groups);

/// `all_groups`, and then those for each of the layout's warnings.
std::vector<Group> with_stand_ins(const Contents& contents, const Engine& engine,
                                  const Layout& layout);

}  // namespace filldown::workbook
