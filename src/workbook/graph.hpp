// Which groups read which.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "workbook/layout.hpp"

namespace filldown::workbook {

/// The first vertices are the layout's nodes. The others are junctions, each standing for many
/// nodes, so that a range over n groups takes O(log n) edges a column, not n.
class Graph {
 public:
  using Vertex = std::int32_t;

  Vertex size() const { return static_cast<Vertex>(edges_.size()); }
  /// What `vertex` reads.
  std::span<const Vertex> targets(Vertex vertex) const {
    return std::span(targets_).subspan(edges_[vertex].first, edges_[vertex].count);
  }

  /// The first of `count` new vertices.
  Vertex add_vertices(std::size_t count);
  void set_targets(Vertex vertex, std::span<const Vertex> targets);

 private:
  struct Edges {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  std::vector<Edges> edges_;
  std::vector<Vertex> targets_;
};

Graph find_dependencies(const Layout& layout);

}  // namespace filldown::workbook
