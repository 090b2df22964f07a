#include "workbook/graph.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace filldown::workbook {
namespace {

using Vertex = Graph::Vertex;

/// Up to this many groups of a column, or columns of a range, get edges of their own.
constexpr std::int32_t max_direct_edges = 16;

class GraphBuilder {
 public:
  explicit GraphBuilder(const Layout& layout) : layout_(layout) {}

  Graph build() && {
    graph_.add_vertices(layout_.nodes.size());
    std::vector<Vertex> targets;
    for (NodeId id = 0; id < std::ssize(layout_.nodes); ++id) {
      const Node& node = layout_.nodes[id];
      targets.clear();
      for_each_read(*node.formula, node.area, [&](const Reference&, const Area& area) {
        if (layout_.occupants.end_of(area) - area.column > max_direct_edges) {
          targets.push_back(junction_of(area));
        } else {
          add_area(area, targets);
        }
      });
      graph_.set_targets(id, targets);
    }
    return std::move(graph_);
  }

 private:
  /// All the readers of one wide range share its edges.
  Vertex junction_of(const Area& area) {
    const auto [junction, is_new] =
        junctions_.try_emplace({area.sheet, area.row, area.column, area.rows, area.columns});
    if (is_new) {
      std::vector<Vertex> targets;
      add_area(area, targets);
      junction->second = graph_.add_vertices(1);
      graph_.set_targets(junction->second, targets);
    }
    return junction->second;
  }

  void add_area(const Area& area, std::vector<Vertex>& targets) {
    const auto add = [&](Vertex target) {
      if (targets.empty() || targets.back() != target) targets.push_back(target);
    };
    for (std::int32_t column = area.column; column < layout_.occupants.end_of(area); ++column) {
      const std::vector<Occupant>& occupants = *layout_.occupants.find(area.sheet, column);
      const auto first = first_ending_after(occupants, area.row);
      const auto last = std::partition_point(
          first, occupants.end(), [&](const Occupant& o) { return o.row < end_row(area); });
      if (last - first <= max_direct_edges) {
        std::for_each(first, last, [&](const Occupant& occupant) { add(occupant.node); });
        continue;
      }
      const Tree tree = tree_of(area.sheet, column, occupants);
      auto low = tree.leaves() + (first - occupants.begin());
      auto high = tree.leaves() + (last - occupants.begin());
      for (; low < high; low /= 2, high /= 2) {
        if (low % 2 == 1) add(tree[low++]);
        if (high % 2 == 1) add(tree[--high]);
      }
    }
  }

  /// A segment tree over a column's occupants: position i has the children 2i and 2i + 1, and the
  /// positions from `leaves()` on are the occupants.
  struct Tree {
    const std::vector<Occupant>& occupants;
    Vertex base = 0;

    std::ptrdiff_t leaves() const { return std::ssize(occupants); }
    Vertex operator[](std::ptrdiff_t position) const {
      return position >= leaves() ? occupants[position - leaves()].node
                                  : base + static_cast<Vertex>(position);
    }
  };

  Tree tree_of(std::int32_t sheet, std::int32_t column, const std::vector<Occupant>& occupants) {
    Vertex& base = tree_bases_.obtain(sheet, column);
    if (base != 0) return {occupants, base};
    base = graph_.add_vertices(occupants.size());
    const Tree tree{occupants, base};
    for (std::ptrdiff_t position = 1; position < tree.leaves(); ++position) {
      graph_.set_targets(tree[position], std::array{tree[2 * position], tree[2 * position + 1]});
    }
    return tree;
  }

  const Layout& layout_;
  Graph graph_;
  /// 0 for a column that has no tree yet.
  ByColumn<Vertex> tree_bases_;
  std::map<std::array<std::int32_t, 5>, Vertex> junctions_;
};

}  // namespace

Vertex Graph::add_vertices(std::size_t count) {
  const Vertex first = size();
  edges_.resize(edges_.size() + count);
  return first;
}

void Graph::set_targets(Vertex vertex, std::span<const Vertex> targets) {
  edges_[vertex] = {targets_.size(), targets.size()};
  targets_.insert(targets_.end(), targets.begin(), targets.end());
}

Graph find_dependencies(const Layout& layout) { return GraphBuilder(layout).build(); }

}  // namespace filldown::workbook
