#include "engine/batch/bindings.hpp"

#include <algorithm>

#include "base/version_digest.hpp"
#include "engine/api/formula.hpp"
#include "eval/evaluator.hpp"
#include "functions/calling.hpp"
#include "plan/ir/shape.hpp"

namespace filldown::engine {

namespace op = plan::op;
using plan::NodeId;

namespace {

Version column_version(const HeldColumn& column, int rows) {
  return VersionDigest().add(column.version).add(rows).version();
}

// A host that has only these cells.
class OneChunk final : public Cells {
 public:
  explicit OneChunk(const Chunk& chunk) : chunk_(chunk) {}
  Chunk chunk(Cell /*cell*/) const override { return chunk_; }

 private:
  Chunk chunk_;
};

}  // namespace

Bindings::Bindings(Call& call, const plan::Graph& graph, std::span<const Group> groups)
    : call_(call),
      graph_(graph),
      groups_(groups),
      first_(groups.front().first),
      direction_(groups.front().direction),
      texts_(call.texts, graph.dialect()),
      bound_(graph.size()) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].as<op::Position>() == nullptr) continue;
    bound_[id].value = Value::of_number(order::position_of(first_, direction_));
  }
}

bool Bindings::calculate(NodeId id) {
  const plan::Node& node = graph_[id];
  if (node.as<op::General>() != nullptr || node.as<op::ComputedRange>() != nullptr) {
    return evaluate_generally(id);
  }
  if (node.as<op::Build>() != nullptr) {
    build(id);
  } else if (node.type != TagSet::none) {
    bound_[id].value = texts_.keep(invariant(node));
  }
  texts_.clear();
  return true;
}

Value Bindings::invariant(const plan::Node& node) {
  if (const auto* constant = node.as<op::Constant>()) return constant->value;
  if (const auto* text = node.as<op::Text>()) return call_.texts.keep(text->text);
  if (const auto* call = node.as<op::Call>()) return call_once(node, *call->function);
  if (const auto* load = node.as<op::Load>()) {
    const Cell cell = {load->cell.sheet, load->cell.top.index, load->cell.left.index};
    return read_cell(call_.cells, order::oriented(cell, direction_));
  }
  if (const auto* part = node.as<op::Part>()) {
    const index::Part& array = bound_[node.operands[0]].index->parts[part->part];
    return {array.numbers[0], array.tags ? array.tags[0] : Tag::number};
  }
  if (const auto* supplied = node.as<op::Supplied>()) {
    const Recalculation& recalculation = call_.recalculation;
    if (supplied->kind == functions::Kind::clock) return Value::of_number(recalculation.now);
    return Value::of_number(functions::random_stream(recalculation.seed, recalculation.number,
                                                     supplied->sheet, supplied->site));
  }
  const Value condition = uniform(node.operands[0]);
  if (condition.tag == Tag::error) return condition;
  return uniform(node.operands[condition.number != 0 ? 1 : 2]);
}

Value Bindings::call_once(const plan::Node& node, const functions::Function& function) {
  std::vector<functions::Window> windows(node.operands.size());
  std::vector<functions::Lane> lanes;
  for (const NodeId id : node.operands) {
    if (graph_[id].is_range()) {
      windows[lanes.size()] = window(id).window;
      lanes.push_back({.window = &windows[lanes.size()]});
    } else if (graph_[id].type == TagSet::none) {
      lanes.push_back({flat(id).numbers.data()});
    } else {
      lanes.push_back({&bound_[id].value.number, &bound_[id].value.tag});
    }
  }
  return call_body(function, texts_.env(), lanes);
}

bool Bindings::evaluate_generally(NodeId id) {
  const auto* general = graph_[id].as<op::General>();
  const auto* computed = graph_[id].as<op::ComputedRange>();
  const Group& group = groups_[general != nullptr ? general->member : computed->member];
  eval::Evaluator evaluator(compiled(group).ast, call_.cells, texts_, call_.engine.buffers,
                            call_.recalculation, call_.memories);
  bool usable = true;
  if (general != nullptr) {
    bound_[id].value = texts_.keep(evaluator.value(general->node, group.first));
  } else {
    // A single value may be an error or want converting, which only the evaluator knows.
    std::optional<HeldRange>& range = bound_[id].range;
    range = evaluator.range(computed->node, group.first, computed->as_array);
    usable = range && (range->range().rows > 1 || range->range().columns > 1);
  }
  return usable && !evaluator.needed() && !evaluator.intersected();
}

plan::OutputArgument Bindings::results(NodeId id, int member,
                                       const Destination& destination) const {
  plan::OutputArgument output = {destination.numbers(), destination.tags()};
  const Version version = destination.results->version;
  // The id of a computed text holds for this call alone.
  const bool ids_last =
      !overlaps(graph_[id].type, TagSet::text) || call_.texts.size() == call_.texts.host_size();
  if (version.identity == 0 || destination.results->is_intermediate ||
      direction_ == Direction::across || !ids_last)
    return output;
  const Cell first = groups_[member].first;
  const OneChunk later({first.row, rows(), output.numbers, output.tags, version});
  output.version = column_version(read_column(later, first, rows(), call_.engine.buffers), rows());
  return output;
}

plan::OutputArgument Bindings::temporary(int margin) {
  const std::size_t size = static_cast<std::size_t>(rows()) + margin;
  const std::shared_ptr<double[]> numbers = call_.engine.buffers.take<double>(size);
  const std::shared_ptr<Tag[]> tags = call_.engine.buffers.take<Tag>(size);
  memory_.insert(memory_.end(), {numbers, tags});
  return {numbers.get() + margin, tags.get() + margin};
}

void Bindings::set_column(NodeId id, const plan::OutputArgument& output) {
  // A stage on the CPU may yet make text, after its outputs were given their versions.
  const bool may_hold_text = overlaps(graph_[id].type, TagSet::text);
  bound_[id].column = {output.numbers, output.tags, may_hold_text ? Version{} : output.version};
}

plan::ColumnArgument Bindings::load(Cell first) {
  const auto read = direction_ == Direction::down ? read_column : read_row;
  HeldColumn held = read(call_.cells, first, rows(), call_.engine.buffers);
  const kernel::Column& cells = held.cells;
  const Version version = column_version(held, rows());
  if (cells.rows == rows()) {
    memory_.push_back(std::move(held.owner));
    return {cells.numbers, cells.tags, version};
  }
  const plan::OutputArgument padded = temporary();
  std::fill(std::copy_n(cells.numbers, cells.rows, padded.numbers), padded.numbers + rows(), 0.0);
  Tag* const blanks = cells.tags != nullptr ? std::copy_n(cells.tags, cells.rows, padded.tags)
                                            : std::fill_n(padded.tags, cells.rows, Tag::number);
  std::fill(blanks, padded.tags + rows(), Tag::blank);
  return {padded.numbers, padded.tags, version};
}

plan::ColumnArgument Bindings::column(NodeId id) {
  plan::ColumnArgument& column = bound_[id].column;
  if (column.numbers != nullptr) return column;
  const plan::Node& node = graph_[id];
  if (node.as<op::Load>() != nullptr) {
    column = load(geometry::first_cell(resolve(graph_.on_sheet(id), first_)));
  } else if (const auto* earlier = node.as<op::Earlier>()) {
    column = load(plan::advanced(groups_[earlier->member].first, direction_, -earlier->distance));
  } else if (node.as<op::Position>() != nullptr) {
    double* positions = temporary().numbers;
    for (int i = 0; i < rows(); ++i) positions[i] = uniform(id).number + i;
    column = {positions};
  } else {
    column = {part_of(id).numbers.get(), part_of(id).tags.get(), flat(id).version};
  }
  return column;
}

plan::WindowArgument Bindings::window(NodeId id) {
  Bound& bound = bound_[id];
  const auto* range = graph_[id].as<op::Range>();
  if (range == nullptr) return {{bound.range->range(), 0, bound.range->range().rows, 0, 0}};
  const Direction seen = range->is_turned ? Direction::across : Direction::down;
  const Reference on_sheet = graph_.on_sheet(id);
  if (!bound.range) {
    const Area area = order::swept(on_sheet, order::own_area(groups_.front()));
    bound.area = order::oriented(area, seen);
    bound.range = range->is_turned ? HeldRange::turned(call_.cells, area, call_.engine.buffers)
                                   : HeldRange(call_.cells, area, call_.engine.buffers);
  }
  const Reference& cells = range->cells;
  return {{bound.range->range(), 0, order::oriented(resolve(on_sheet, first_), seen).rows,
           cells.top.relative ? 1 : 0, cells.bottom.relative ? 1 : 0},
          bound.range->version()};
}

const index::Part& Bindings::part_of(NodeId id) const {
  return bound_[graph_[id].operands[0]].index->parts[graph_[id].as<op::Part>()->part];
}

plan::FlatArgument Bindings::flat(NodeId id) const {
  const index::Part& part = part_of(id);
  VersionDigest digest;
  digest.add(bound_[graph_[id].operands[0]].version).add(graph_[id].as<op::Part>()->part);
  return {{part.numbers.get(), part.size}, digest.version()};
}

}  // namespace filldown::engine
