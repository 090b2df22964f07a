// Calculating a cell at a time.
#pragma once

#include "engine/overlay.hpp"
#include "engine/state.hpp"

namespace filldown::engine {

// A group that reads none of its own cells. Allocates nothing for a scalar formula.
Ending run_by_cell(Call& call, const Group& group, const Destination& destination);

// The cells of some groups that are not yet done, each after those of the batch that it reads.
Ending run_in_cell_order(Call& call, Overlay& overlay, const Batch& batch,
                         std::span<const int> groups);

}  // namespace filldown::engine
