#pragma once

#include <vector>

namespace filldown::engine {

// For each vertex, those that it depends on.
using Edges = std::vector<std::vector<int>>;

// The strongly connected components, each after all that it depends on. Uses no recursion.
std::vector<std::vector<int>> components_in_order(const Edges& edges);

}  // namespace filldown::engine
