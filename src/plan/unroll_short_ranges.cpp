#include <algorithm>

#include "plan/folds.hpp"
#include "plan/shape.hpp"
#include "plan/strategy.hpp"

namespace filldown::plan {
namespace {

void append_cells(Graph& graph, Reference range, Operands& cells) {
  for (const Reference& cell : cells_of(range)) {
    cells.push_back(is_read_by_cell(range) ? graph.load(cell) : graph.add(op::Load{cell}));
  }
  graph.notes.push_back(syntax::to_text(range, graph.subject().members.front().first) +
                        ": short, so read cell by cell");
}

}  // namespace

std::optional<NodeId> unroll_short_ranges(Graph& graph, const CallSite& call) {
  const Fold* fold = find_fold(call.body());
  const auto is_few_cells = [&](NodeId id) {
    const auto* range = graph[id].as<op::Range>();
    return range != nullptr ? is_short(range->cells) : !graph[id].is_range();
  };
  if (fold == nullptr || !std::ranges::all_of(call.operands, is_few_cells)) return std::nullopt;

  Operands cells;
  for (const NodeId id : call.operands) {
    if (const auto* range = graph[id].as<op::Range>()) {
      append_cells(graph, range->cells, cells);
    } else {
      cells.push_back(id);
    }
  }
  NodeId total = graph.mode(fold->identity);
  for (const NodeId cell : cells) {
    total = graph.call(fold->combine, {total, graph.call(fold->term, {cell})});
  }
  // Only a sum of the cells' own values can overflow.
  return fold->part == "sum_of" ? graph.call("checked_total", {total}) : total;
}

}  // namespace filldown::plan
