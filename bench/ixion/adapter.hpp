// Filldown inside Ixion, through the public headers of both.
#pragma once

#include <cstddef>
#include <ixion/address.hpp>
#include <ixion/model_context.hpp>
#include <vector>

#include "filldown/engine.hpp"

namespace filldown::ixion_host {

/// Formula cells, by who calculated them.
struct Tally {
  std::size_t cpu = 0;
  std::size_t opencl = 0;
  std::size_t ixion = 0;
};

/// In place of `ixion::calculate_sorted_cells`. A group is a run of cells down a column that share
/// a token store. Ixion keeps the groups that Filldown does not take, and those that read them.
Tally calculate_sorted_cells(Engine& engine, ixion::model_context& model,
                             const std::vector<ixion::abs_range_t>& sorted,
                             const Recalculation& recalculation = {});

}  // namespace filldown::ixion_host
