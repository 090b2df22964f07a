// Puts the groups of a batch in order, and decides which of them share a plan.
#pragma once

#include "engine/overlay.hpp"
#include "engine/state.hpp"

namespace filldown::engine {

// Whether making a plan for the group could repay its cost, or is needed for the bits of one.
bool wants_plan(const Group& group, Backend backend);

void run_in_sequence(Call& call, Overlay& overlay, const Batch& batch);

}  // namespace filldown::engine
