// Calculating whole groups, a wave of independent ones at a time.
#pragma once

#include "workbook/pass.hpp"

namespace filldown::workbook {

/// Calculates all the pending cells of a pass.
void calculate_in_waves(Pass& pass);

}  // namespace filldown::workbook
