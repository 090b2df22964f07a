#pragma once

#include "plan/strategy.hpp"

namespace filldown::plan {

// MEDIAN, RANK and their kin probe a sorted index of a fixed range, and sweep a moving one.
std::optional<NodeId> index_order_statistics(Graph& graph, const CallSite& call);

}  // namespace filldown::plan
