#include "plan/order_statistics.hpp"

#include <algorithm>

#include "index/moving_order.hpp"
#include "index/sorted_numbers.hpp"
#include "plan/shape.hpp"

namespace filldown::kernel {
#include "statistics/order.cl"
}

namespace filldown::plan {
namespace {

using Use = op::Part::Use;

// A short range of fewer rows shares too little with the next row's to repay a sort.
constexpr int least_swept_rows = 6;

struct Statistic {
  std::string_view body;
  bool is_ranking;
  int setting;
  // Which operand is the range; -1 if all are a list.
  int range;
};

constexpr Statistic statistics[] = {
    {"median_of", false, kernel::PICK_MEDIAN, -1},
    {"kth_smallest", false, kernel::PICK_SMALL, 0},
    {"kth_largest", false, kernel::PICK_LARGE, 0},
    {"percentile_inc", false, kernel::PICK_PERCENTILE, 0},
    {"percentile_exc", false, kernel::PICK_PERCENTILE_EXC, 0},
    {"quartile_inc", false, kernel::PICK_QUARTILE, 0},
    {"quartile_exc", false, kernel::PICK_QUARTILE_EXC, 0},
    {"rank_equal", true, kernel::RANKING_EQUAL, 1},
    {"rank_average", true, kernel::RANKING_AVERAGE, 1},
    {"percent_rank_inc", true, kernel::RANKING_PERCENT, 0},
    {"percent_rank_exc", true, kernel::RANKING_PERCENT_EXC, 0},
};

NodeId probe_sorted(Graph& graph, const Statistic& statistic, Operands scalars, NodeId range) {
  namespace part = index::sorted_part;
  const NodeId sorted =
      graph.add(op::Build{&index::sorted_numbers, {statistic.is_ranking ? 1 : 0}}, {range});
  Operands operands = std::move(scalars);
  operands.push_back(
      graph.part(sorted, part::failure, Use::uniform, TagSet::number | TagSet::error));
  operands.push_back(graph.mode(statistic.setting));
  operands.push_back(graph.part(sorted, part::count, Use::uniform));
  const NodeId numbers = graph.part(sorted, part::numbers, Use::flat);
  if (!statistic.is_ranking) {
    operands.push_back(numbers);
    return graph.probe("pick_from_sorted", std::move(operands));
  }
  const NodeId guide = graph.part(sorted, part::guide, Use::flat);
  const NodeId starts = graph.part(sorted, part::starts, Use::flat);
  const NodeId bucket = graph.probe("bucket_of_value", {operands.front(), guide});
  const NodeId first = graph.probe("sorted_entry", {bucket, starts});
  operands.insert(operands.end(), {bucket, graph.probe("sorted_entry", {first, numbers}),
                                   graph.probe("end_of_scan", {first, numbers}), numbers, starts});
  return graph.probe("ranking_in_sorted", std::move(operands));
}

bool is_worth_sweeping(const Node& item) {
  const auto* range = item.as<op::Range>();
  if (range == nullptr) return item.is_range();
  return !is_short(range->cells) || height_of(range->cells) >= least_swept_rows;
}

}  // namespace

std::optional<NodeId> index_order_statistics(Graph& graph, const CallSite& call) {
  const auto* statistic = std::ranges::find(statistics, call.body(), &Statistic::body);
  if (statistic == std::end(statistics)) return std::nullopt;

  Operands scalars;
  Operands items;
  for (int i = 0; i < std::ssize(call.operands); ++i) {
    (statistic->range < 0 || i == statistic->range ? items : scalars).push_back(call.operands[i]);
  }
  if (scalars.empty()) scalars.push_back(graph.number(0));
  if (items.size() == 1 && graph[items[0]].is_range() && graph[items[0]].is_invariant) {
    return probe_sorted(graph, *statistic, std::move(scalars), items[0]);
  }

  if (std::ranges::any_of(call.operands, [&](NodeId id) { return graph[id].is_recurrent; }) ||
      std::ranges::none_of(items, [&](NodeId id) { return is_worth_sweeping(graph[id]); })) {
    return std::nullopt;
  }
  scalars.insert(scalars.end(), items.begin(), items.end());
  const index::Recipe& recipe = statistic->is_ranking ? index::moving_ranking : index::moving_pick;
  const NodeId results = graph.add(op::Build{&recipe, {statistic->setting}}, std::move(scalars));
  return graph.part(results, 0, Use::column, TagSet::number | TagSet::error);
}

}  // namespace filldown::plan
