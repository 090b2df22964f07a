// Calculating a cell at a time.
#pragma once

#include "engine/batch/overlay.hpp"
#include "engine/state.hpp"

namespace filldown::engine {

// A group that reads none of its own cells. Allocates nothing for a scalar formula. One that
// spills needs the overlay, and its id there.
Ending run_by_cell(Call& call, const Group& group, const Destination& destination,
                   const Overlay* overlay = nullptr, int id = 0);

// Appends the first area that each cell of a group needs and cannot read yet.
void survey_needs(Call& call, const Group& group, std::vector<Area>& needs);

// The cells of some groups that are not yet done, each after those of them that it reads. They must
// hold the values that a cycle is to start from.
Ending run_in_cell_order(Call& call, Overlay& overlay, const Batch& batch,
                         const order::Graph& graph, std::span<const int> groups);

}  // namespace filldown::engine
