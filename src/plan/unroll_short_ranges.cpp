#include <algorithm>

#include "plan/folds.hpp"
#include "plan/strategy.hpp"

namespace filldown::plan {
namespace {

// Whether a count that `combined` made is positive in every row where no cell is an error.
bool counts_something(const Graph& graph, NodeId count) {
  const auto is_positive = [&](NodeId term) {
    if (const std::optional<Value> known = graph.constant_of(term)) return known->number > 0;
    return graph.body_of(term) == "count_term" &&
           within(graph[graph[term].operands[0]].type, TagSet::number | TagSet::error);
  };
  for (; graph.body_of(count) == "combine_sum"; count = graph[count].operands[0]) {
    if (is_positive(graph[count].operands[1])) return true;
  }
  return is_positive(count);
}

}  // namespace

std::optional<NodeId> unroll_short_ranges(Graph& graph, const CallSite& call) {
  if (call.body() == "extreme_or_zero" && counts_something(graph, call.operands[1])) {
    return call.operands[0];
  }
  const Fold* fold = find_fold(call.body());
  const auto is_few = [&](NodeId id) { return is_few_cells(graph, id); };
  if (fold == nullptr || !std::ranges::all_of(call.operands, is_few)) return std::nullopt;
  return combined(graph, *fold, terms_of(graph, *fold, few_cells(graph, call.operands)));
}

}  // namespace filldown::plan
