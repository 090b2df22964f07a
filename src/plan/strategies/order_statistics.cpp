#include <algorithm>

#include "index/moving_order.hpp"
#include "index/sorted_numbers.hpp"
#include "plan/ir/shape.hpp"
#include "plan/strategies/folds.hpp"
#include "plan/strategies/strategy.hpp"

namespace filldown::plan {
namespace {

using Use = op::Part::Use;

// A short range of fewer rows shares too little with the next row's to repay a sort.
constexpr int least_swept_rows = 6;

using Statistic = functions::OrderStatistic;

NodeId probe_sorted(Graph& graph, const Statistic& statistic, Operands scalars, NodeId range) {
  namespace part = index::sorted_part;
  const NodeId sorted = graph.build(index::sorted_numbers({statistic.is_ranking}), {range});
  Operands operands = std::move(scalars);
  operands.push_back(
      graph.part(sorted, part::failure, Use::uniform, TagSet::number | TagSet::error));
  operands.push_back(graph.mode(statistic.setting));
  operands.push_back(graph.part(sorted, part::count, Use::uniform));
  operands.push_back(graph.part(sorted, part::numbers, Use::flat));
  if (!statistic.is_ranking) return graph.probe(BodyId::pick_from_sorted, std::move(operands));
  operands.push_back(graph.part(sorted, part::guide, Use::flat));
  operands.push_back(graph.part(sorted, part::starts, Use::flat));
  return graph.probe(BodyId::ranking_in_sorted, std::move(operands));
}

bool is_worth_sweeping(const Node& item) {
  const auto* range = item.as<op::Range>();
  if (range == nullptr) return item.is_range();
  return !is_short(range->cells) || height_of(range->cells) >= least_swept_rows;
}

}  // namespace

Planned plan(Graph& graph, const Operands& operands, const Statistic& statistic) {
  Operands scalars;
  Operands items;
  for (int i = 0; i < std::ssize(operands); ++i) {
    (statistic.range < 0 || i == statistic.range ? items : scalars).push_back(operands[i]);
  }
  if (scalars.empty()) scalars.push_back(graph.number(0));
  if (items.size() == 1 && graph[items[0]].is_range() && graph[items[0]].is_invariant) {
    return probe_sorted(graph, statistic, std::move(scalars), items[0]);
  }

  if (std::ranges::any_of(operands, [&](NodeId id) { return graph[id].is_recurrent; }) ||
      std::ranges::none_of(items, [&](NodeId id) { return is_worth_sweeping(graph[id]); })) {
    return std::nullopt;
  }
  items.insert(items.begin(), scalars.begin(), scalars.end());
  const auto& recipe = statistic.is_ranking ? index::moving_ranking : index::moving_pick;
  const NodeId sweep = graph.build(recipe({statistic.setting}), std::move(items));
  return after_cells(graph, scalars,
                     graph.part(sweep, 0, Use::column, TagSet::number | TagSet::error));
}

}  // namespace filldown::plan
