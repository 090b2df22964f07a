#pragma once

#include <optional>
#include <span>

#include "engine/state.hpp"

namespace filldown::engine {

// Whether a plan for these members may assume plan::Subject::all_numbers.
bool reads_only_numbers(const Cells& cells, std::span<const Group> members);

// Calculates groups that are the members of one plan, over a span without turning points. `pending`
// are the cells that are not yet calculated, these included. Empty if no plan can do it: then no
// result is to be trusted.
std::optional<Ending> run_plan(Call& call, std::span<const Group> members,
                               std::span<const Destination> destinations,
                               std::span<const Area> pending);

// The same for a group of one cell that reads none which is pending.
std::optional<Ending> run_plan(Call& call, const Group& cell, Value& result);

}  // namespace filldown::engine
