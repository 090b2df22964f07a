#include "engine/components.hpp"

#include <algorithm>
#include <limits>

namespace filldown::engine {

// Tarjan's algorithm.
std::vector<std::vector<int>> components_in_order(const Edges& edges) {
  constexpr int unseen = -1;
  constexpr int placed = std::numeric_limits<int>::max();
  struct Frame {
    int vertex;
    int depth;  // Its place in `open`.
    std::size_t next_edge = 0;
  };

  std::vector<std::vector<int>> components;
  std::vector<int> low(edges.size(), unseen);
  std::vector<int> open;
  std::vector<Frame> path;
  const auto enter = [&](int vertex) {
    low[vertex] = static_cast<int>(open.size());
    path.push_back({vertex, low[vertex]});
    open.push_back(vertex);
  };

  for (int root = 0; root < std::ssize(edges); ++root) {
    if (low[root] == unseen) enter(root);
    while (!path.empty()) {
      Frame& frame = path.back();
      if (frame.next_edge < edges[frame.vertex].size()) {
        const int target = edges[frame.vertex][frame.next_edge];
        if (low[target] == unseen) {
          enter(target);
        } else {
          low[frame.vertex] = std::min(low[frame.vertex], low[target]);
          ++frame.next_edge;
        }
        continue;
      }
      if (low[frame.vertex] == frame.depth) {
        components.emplace_back(open.begin() + frame.depth, open.end());
        open.resize(frame.depth);
        for (const int vertex : components.back()) low[vertex] = placed;
      }
      path.pop_back();
    }
  }
  return components;
}

}  // namespace filldown::engine
