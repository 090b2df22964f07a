// A lookup among keys that do not vary probes an index, and a position that does not vary is
// just the cell.

#include <algorithm>
#include <numeric>

#include "functions/calling.hpp"
#include "model/unroll/instance.hpp"
#include "plan/strategies/strategy.hpp"

namespace filldown::model {

using plan::NodeId;

// Here every range is fixed, so the strategy is asked anew.
StepId Instance::search(const plan::Node& node, Reading reading) {
  plan::Graph graph(graph_.subject());
  plan::Operands operands;
  std::vector<StepId> arguments;
  for (const NodeId id : node.operands) {
    if (const std::optional<Place> place = place_of(id)) {
      const auto [sheet, row, column, rows, columns] = place->seen();
      const Reference cells = {{row}, {column}, {row + rows - 1}, {column + columns - 1},
                               sheet, sheet};
      operands.push_back(graph.add(plan::op::Range{cells, place->is_turned}));
      continue;
    }
    const StepId step = value(id, reading);
    if (step < 0) return step;
    if (graph_[id].is_range()) return plain_call(node, reading);
    // The key is an argument even if it is known, for other cells will want the index.
    const std::optional<Value> known = steps_.value_of(step);
    const plan::op::Argument argument = {static_cast<int>(arguments.size()), steps_[step].type};
    arguments.push_back(step);
    const bool is_setting = known && known->tag != Tag::text && !operands.empty();
    operands.push_back(is_setting ? graph.constant(*known) : graph.add(argument));
  }
  const functions::Function& function = *node.as<plan::op::Call>()->function;
  const plan::Planned planned =
      plan::plan(graph, operands, *function.method_as<functions::Search>());
  const StepId result =
      planned ? Instance(sheet_, graph, own_, arguments).value(*planned, Reading::perhaps)
              : unsuited;
  return result != unsuited ? result : plain_call(node, reading);
}

StepId Instance::part(const plan::Node& node) {
  const plan::op::Part& part = *node.as<plan::op::Part>();
  const plan::Node& build = graph_[node.operands[0]];
  if (part.use != plan::op::Part::Use::flat) return unsuited;
  std::vector<StepId> windows;
  for (const NodeId id : build.operands) {
    const StepId step = place_of(id) ? value(id, Reading::perhaps) : unsuited;
    if (step < 0) return step;
    if (steps_[step].kind != plan::StepKind::window) return unsuited;
    windows.push_back(step);
  }
  return sheet_.flat(build.as<plan::op::Build>()->order, windows, part.part);
}

// The call gives a cell of its one range, or an error.
StepId Instance::pick(const plan::Node& node, Reading reading) {
  const auto source =
      std::ranges::find_if(node.operands, [&](NodeId id) { return graph_[id].is_range(); });
  if (source == node.operands.end()) return plain_call(node, reading);
  const std::optional<Place> place = place_of(*source);
  std::vector<Value> known;
  for (const NodeId id : node.operands) {
    const StepId step = id != *source ? value(id, reading) : steps_.number(0);
    if (step < 0) return step;
    if (const std::optional<Value> constant = steps_.value_of(step)) known.push_back(*constant);
  }
  if (!place || known.size() < node.operands.size() || !sheet_.slice.meets(place->area)) {
    const StepId range = value(*source, reading);
    return range < 0 ? range : plain_call(node, reading, steps_.tags_in(range) | TagSet::error);
  }

  // Of a range whose cells hold their row, plus `slant` times their column.
  kernel::Range range = sheet_.hold(*place).range();
  std::vector<double> counted(range.used_rows + range.used_columns);
  std::iota(counted.begin(), counted.end(), 0);
  const auto picked = [&](std::ptrdiff_t slant) {
    std::vector<kernel::Column> columns;
    for (int i = 0; i < range.used_columns; ++i) {
      columns.push_back({counted.data() + slant * i, nullptr, range.used_rows});
    }
    range.grid.columns = columns.data();
    const functions::Window window = {range, 0, range.rows, 0, 0};
    std::vector<functions::Lane> lanes;
    for (const Value& operand : known) lanes.push_back({&operand.number, &operand.tag});
    lanes[source - node.operands.begin()] = {.window = &window};
    return call_body(*node.as<plan::op::Call>()->function, steps_.texts().env(), lanes);
  };
  const Value row = picked(0);
  if (row.tag != Tag::number) return steps_.constant(row);
  const double column = picked(1).number - row.number;
  return sheet_.read(place->at(static_cast<int>(row.number), static_cast<int>(column)), reading);
}

}  // namespace filldown::model
