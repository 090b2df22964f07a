#include "syntax/dependency_order.hpp"

#include <algorithm>

#include "syntax/token_tree.hpp"

namespace filldown::syntax {

namespace {

std::span<const NodeId> needs_of(const Ast& ast, NodeId id) {
  const Node& node = ast[id];
  if (node.kind == NodeKind::variable) return {&node.index, 1};
  return node.kind == NodeKind::lambda ? std::span<const NodeId>() : ast.children(node);
}

struct Step {
  NodeId node;
  std::span<const NodeId> unvisited;
  int depth = 1;
};

// The last variable on a path that has just closed a cycle is part of that cycle.
Diagnostic circular(const Ast& ast, std::span<const Step> path,
                    std::span<const std::size_t> positions) {
  const auto last = std::find_if(path.rbegin(), path.rend(), [&](const Step& step) {
    return ast[step.node].kind == NodeKind::variable;
  });
  const Label& label = *std::ranges::lower_bound(ast.labels, last->node, {}, &Label::node);
  return {.message = "the name " + label.name + " is defined by itself",
          .position = positions[last->node]};
}

}  // namespace

Expected<std::vector<NodeId>> dependency_order(const Ast& ast,
                                               std::span<const std::size_t> positions) {
  constexpr int unseen = 0;
  constexpr int on_path = -1;
  std::vector<int> depths(ast.nodes.size(), unseen);
  std::vector<NodeId> order;
  order.reserve(ast.nodes.size());
  std::vector<Step> path;
  const auto enter = [&](NodeId id) {
    depths[id] = on_path;
    path.push_back({id, needs_of(ast, id)});
  };
  for (NodeId first = 0; first < std::ssize(ast.nodes); ++first) {
    if (depths[first] == unseen) enter(first);
    while (!path.empty()) {
      Step& step = path.back();
      if (step.depth > ast.limits.nesting) return too_deep(ast.limits, positions[step.node]);
      if (step.unvisited.empty()) {
        depths[step.node] = step.depth;
        order.push_back(step.node);
        path.pop_back();
      } else if (const NodeId next = step.unvisited.front(); depths[next] == unseen) {
        enter(next);
      } else if (depths[next] == on_path) {
        return circular(ast, path, positions);
      } else {
        step.depth = std::max(step.depth, depths[next] + 1);
        step.unvisited = step.unvisited.subspan(1);
      }
    }
  }
  return order;
}

}  // namespace filldown::syntax
