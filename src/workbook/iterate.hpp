// Circular references that a workbook asks to have iterated.
#pragma once

#include <span>
#include <vector>

#include "workbook/pass.hpp"

namespace filldown::workbook {

/// Calculates the cells of a cycle in reading order, each from the latest values of the others,
/// until they settle or the steps run out. Returns how each ended the last time.
std::vector<Outcome> iterate(Pass& pass, std::span<const Area> cells);

}  // namespace filldown::workbook
