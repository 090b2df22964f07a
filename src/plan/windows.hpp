// Strategies for totals and moments of ranges: see index/windows.hpp for the long ones.
#pragma once

#include "plan/strategy.hpp"

namespace filldown::plan {

// A fold over a list with long ranges: each is scanned, and the row combines the results.
std::optional<NodeId> scan_folds(Graph& graph, const CallSite& call);

// SUMPRODUCT of short ranges, or of ranges that move together.
std::optional<NodeId> plan_products(Graph& graph, const CallSite& call);

// Squared deviations: the body's two passes, step by step, for a few cells, and otherwise a scan.
std::optional<NodeId> plan_deviations(Graph& graph, const CallSite& call);

// Likewise for covariance and straight-line fits.
std::optional<NodeId> plan_scatter(Graph& graph, const CallSite& call);

}  // namespace filldown::plan
