#include "model/unroll/instance.hpp"

#include <algorithm>
#include <utility>

#include "plan/ir/shape.hpp"

namespace filldown::model {

namespace op = plan::op;
using plan::NodeId;
using plan::StepKind;

StepId Instance::value(NodeId id, Reading reading) {
  if (made_[id] == unmade) made_[id] = make(id, reading);
  return made_[id];
}

std::optional<Place> Instance::place_of(NodeId id) const {
  const auto* range = graph_[id].as<op::Range>();
  if (range == nullptr) return std::nullopt;
  return Place{resolve(graph_.on_sheet(id), own_), range->is_turned};
}

StepId Instance::make(NodeId id, Reading reading) {
  const plan::Node& node = graph_[id];
  const Direction direction = graph_.subject().direction;
  if (node.as<op::Call>() != nullptr) return call(node, reading);
  if (node.as<op::Load>() != nullptr) {
    const Area area = resolve(graph_.on_sheet(id), own_);
    return geometry::is_empty(area) ? unsuited : sheet_.read(geometry::first_cell(area), reading);
  }
  if (const auto* constant = node.as<op::Constant>()) return steps_.constant(constant->value);
  if (const auto* earlier = node.as<op::Earlier>()) {
    if (earlier->fold != nullptr) return running_total(*earlier, reading);
    return sheet_.read(geometry::advanced(own_, direction, -earlier->distance), reading);
  }
  if (node.as<op::Select>() != nullptr) return choice(node.operands, reading);
  if (node.as<op::Position>() != nullptr) return steps_.number(order::position_of(own_, direction));
  if (const auto* text = node.as<op::Text>()) return steps_.text(text->text);
  if (const auto* given = node.as<op::Supplied>()) return supplied(*given);
  if (const auto* argument = node.as<op::Argument>()) return arguments_[argument->index];
  if (const std::optional<Place> place = place_of(id))
    return sheet_.range(*place, Reading::perhaps);
  if (node.as<op::Part>() != nullptr) return part(node);
  if (const auto* subtree = node.as<op::General>()) return general(*subtree, reading);
  if (const auto* computed = node.as<op::ComputedRange>()) return computed_range(*computed);
  return unsuited;
}

StepId Instance::choice(const plan::Operands& operands, Reading reading) {
  const StepId condition = value(operands[0], reading);
  if (condition < 0) return condition;
  if (const std::optional<Value> known = steps_.value_of(condition)) {
    if (known->tag == Tag::error) return condition;
    return value(operands[known->number != 0 ? 1 : 2], reading);
  }
  const auto side = [&](bool holds) {
    sheet_.branches.push_back({sheet_.branch, condition, holds});
    const int outer = std::exchange(sheet_.branch, static_cast<int>(sheet_.branches.size()) - 1);
    const StepId step = value(operands[holds ? 1 : 2], reading);
    sheet_.branch = outer;
    return step;
  };
  const StepId then = side(true);
  return steps_.select(condition, then, side(false));
}

StepId Instance::supplied(const op::Supplied& op) {
  if (op.kind == functions::Kind::clock) {
    return steps_.number(sheet_.slice.request().options.recalculation.now);
  }
  return steps_.call(BodyId::scenario_stream,
                     {steps_.shared({StepKind::uniform, TagSet::number, key_high}),
                      steps_.shared({StepKind::uniform, TagSet::number, key_low}),
                      steps_.shared({StepKind::counter, TagSet::number, first_counted}),
                      steps_.number(op.sheet), steps_.number(op.site)});
}

StepId Instance::call(const plan::Node& node, Reading reading) {
  using namespace functions;
  const auto& [function, is_probe] = *node.as<op::Call>();
  if (is_probe)
    return function->returns == Returns::value ? pick(node, reading) : plain_call(node, reading);
  if (function->method_as<Fold>() != nullptr) return fold(node, false, reading);
  if (function->method_as<Products>() != nullptr) return products(node, reading);
  if (function->method_as<Conditional>() != nullptr) return conditional(node, reading);
  if (function->method_as<Search>() != nullptr) return search(node, reading);

  // Only the strategies for these two know in what order they add.
  const auto is_long = [&](NodeId id) {
    const auto* range = graph_[id].as<op::Range>();
    return graph_[id].is_range() && (range == nullptr || !plan::is_short(range->cells));
  };
  const auto is_moving_range = [&](NodeId id) {
    return graph_[id].is_range() && !graph_[id].is_invariant;
  };
  const bool may_reorder = function->method_as<Deviations>() != nullptr ||
                           (function->method_as<Fit>() != nullptr &&
                            std::ranges::any_of(node.operands, is_moving_range));
  if (may_reorder && !keeps_order(node) && std::ranges::any_of(node.operands, is_long)) {
    return unsuited;
  }

  // The count behind a mean or an extreme matters only where the total is no error.
  if (function->parts[1] != BodyId::none) {
    const plan::Node& count = graph_[node.operands[1]];
    if (count.as<op::Call>() != nullptr && count.as<op::Call>()->function->method_as<Fold>()) {
      made_[node.operands[1]] = fold(count, true, reading);
    }
  }
  return plain_call(node, reading);
}

StepId Instance::plain_call(const plan::Node& node, Reading reading, TagSet bound) {
  std::vector<StepId> operands;
  operands.reserve(node.operands.size());
  for (const NodeId id : node.operands) operands.push_back(value(id, reading));
  const functions::Function& function = *node.as<op::Call>()->function;
  if (function.id == BodyId::extreme_or_zero &&
      steps_.value_of(operands[1]).value_or(Value()).number > 0) {
    return operands[0];
  }
  return steps_.call(function, std::move(operands), bound);
}

}  // namespace filldown::model
