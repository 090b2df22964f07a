#pragma once

#include "plan/strategy.hpp"

namespace filldown::plan {

// A lookup becomes the probe of an index of its keys, and a read of the one cell that it finds.
std::optional<NodeId> index_lookups(Graph& graph, const CallSite& call);

}  // namespace filldown::plan
