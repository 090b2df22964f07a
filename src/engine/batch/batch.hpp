#pragma once

#include "engine/batch/overlay.hpp"
#include "engine/state.hpp"

namespace filldown::engine {

// Checks a batch, calculates its groups in an order that suits them, and fills in the outcomes.
void run_batch(Engine::State& engine, const Batch& batch, const Cells& cells,
               const Recalculation& recalculation, const Watch& watch = {});

// The plans with kernels that a batch would run. Its results, if it has any, are left alone.
std::vector<Rehearsed> rehearse(Engine::State& engine, const Batch& batch, const Cells& cells,
                                Backend backend);

// The bytes of arrays and texts that a calculation of so many cells may hold.
std::int64_t budget_for(std::uint64_t cells, const Recalculation& recalculation);

// Why a group cannot be calculated; empty if it can.
std::string_view fault_in(const Group& group);

}  // namespace filldown::engine
