#pragma once

#include "plan/strategy.hpp"

namespace filldown::plan {

// SUMIFS and its kin go by the indexes of index/criteria.hpp.
std::optional<NodeId> index_criteria(Graph& graph, const CallSite& call);

}  // namespace filldown::plan
