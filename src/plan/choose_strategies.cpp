#include <algorithm>

#include "plan/index_criteria.hpp"
#include "plan/index_lookups.hpp"
#include "plan/order_statistics.hpp"
#include "plan/passes.hpp"
#include "plan/strategy.hpp"
#include "plan/windows.hpp"

namespace filldown::plan {
namespace {

// In order of preference.
constexpr Rule rules[] = {
    // clang-format off
    unroll_short_ranges,
    index_criteria,
    index_order_statistics,
    scan_folds,
    plan_products,
    plan_deviations,
    plan_scatter,
    index_lookups,
    // clang-format on
};

}  // namespace

NodeId planned_call(Graph& graph, const functions::Function& function, Operands operands) {
  // An invariant call is made once, which no strategy beats.
  if (!std::ranges::all_of(operands, [&](NodeId id) { return graph[id].is_invariant; })) {
    for (const Rule rule : rules) {
      if (const std::optional<NodeId> better = rule(graph, {function, operands})) return *better;
    }
  }
  return graph.call(function, std::move(operands));
}

Graph choose_strategies(const Graph& graph) {
  return rewrite(graph, [](Graph& out, Node node) {
    const auto* call = node.as<op::Call>();
    if (call == nullptr || call->is_probe) return unchanged(out, std::move(node));
    return planned_call(out, *call->function, std::move(node.operands));
  });
}

}  // namespace filldown::plan
