#include "plan/ir/verify.hpp"

#include <algorithm>

#include "plan/ir/describe.hpp"
#include "plan/ir/shape.hpp"

namespace filldown::plan {
namespace {

using functions::Slot;

bool is_value(const Node& node) { return node.type != TagSet::none; }

bool is_flat(const Node& node) {
  const auto* part = node.as<op::Part>();
  return part != nullptr && part->use == op::Part::Use::flat;
}

bool suits(const Node& operand, Slot slot) {
  switch (slot) {
    case Slot::flat: return is_flat(operand);
    case Slot::range:
    case Slot::list: return operand.is_range() || is_value(operand);
    case Slot::number: return is_value(operand) && !overlaps(operand.type, TagSet::text);
    case Slot::text: return is_value(operand) && within(operand.type, TagSet::text | TagSet::error);
    case Slot::value: break;
  }
  return is_value(operand);
}

bool is_normal(const Reference& r) {
  return r.sheet >= 0 && r.sheet == r.last_sheet && !r.left.relative && !r.right.relative &&
         width_of(r) > 0 && height_of(r).value_or(1) > 0;
}

// Each gives the rule that the node breaks, or null.
struct Rules {
  const Graph& graph;
  const Operands& operands;

  static const char* unless(bool holds, const char* rule) { return holds ? nullptr : rule; }

  bool takes_values(std::size_t count) const {
    return operands.size() == count &&
           std::ranges::all_of(operands, [&](NodeId id) { return is_value(graph[id]); });
  }
  bool is_member(int member) const {
    return member >= 0 && member < std::ssize(graph.subject().members);
  }

  template <class Leaf>
  const char* operator()(const Leaf& /*op*/) const {
    return unless(operands.empty(), "it takes no operands");
  }
  const char* operator()(const op::Constant& op) const {
    return unless(operands.empty() && op.value.tag != Tag::text, "a constant is never text");
  }
  const char* operator()(const op::Load& op) const {
    return unless(operands.empty() && is_normal(op.cell) && is_one_cell(op.cell),
                  "a load is of one normalised cell");
  }
  const char* operator()(const op::Range& op) const {
    if (!operands.empty() || !is_normal(op.cells)) return "a range is normalised";
    const bool is_down = graph.subject().direction == Direction::down;
    return unless(is_down ? !op.is_turned : op.is_turned || !moves(op.cells),
                  "a range moves only down its rows");
  }
  const char* operator()(const op::General& op) const {
    return unless(is_member(op.member) && (takes_values(0) || takes_values(1)),
                  "a general step has a member, and at most a guard");
  }
  const char* operator()(const op::Earlier& op) const {
    return unless(operands.empty() && is_member(op.member) && op.distance > 0,
                  "an earlier result lies before a member's cell");
  }
  const char* operator()(const op::Select& /*op*/) const {
    return unless(takes_values(3) && suits(graph[operands[0]], Slot::number),
                  "a choice takes a number and two values");
  }
  const char* operator()(const op::Build& /*op*/) const {
    const auto is_data = [&](NodeId id) { return suits(graph[id], Slot::range); };
    return unless(!operands.empty() && std::ranges::all_of(operands, is_data),
                  "an index is built from ranges and values");
  }
  const char* operator()(const op::Loop& op) const {
    const auto is_data = [&](NodeId id) {
      return suits(graph[id], Slot::range) && !graph[id].is_recurrent;
    };
    return unless(
        op.output < std::ssize(op.stage->carries) && std::ranges::all_of(operands, is_data),
        "a loop is over ranges and values that are known beforehand");
  }
  const char* operator()(const op::Part& /*op*/) const {
    return unless(operands.size() == 1 && graph[operands[0]].as<op::Build>() != nullptr,
                  "a part is of one index");
  }
  const char* operator()(const op::Call& op) const {
    const functions::Function& function = *op.function;
    if (function.loop == nullptr) return "a call has a loop";
    const auto count = static_cast<int>(operands.size());
    const bool ends_in_list =
        function.slot_count > 0 && function.slots[function.slot_count - 1] == Slot::list;
    if (ends_in_list ? count < function.slot_count - 1 : count != function.slot_count) {
      return "a call has an operand for each slot";
    }
    for (int i = 0; i < count; ++i) {
      if (!suits(graph[operands[i]], slot_at(function, i))) return "an operand suits its slot";
    }
    return nullptr;
  }
};

}  // namespace

std::string verify(const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const auto is_earlier = [&](NodeId operand) { return operand >= 0 && operand < id; };
    const char* const rule = std::ranges::all_of(node.operands, is_earlier)
                                 ? std::visit(Rules{graph, node.operands}, node.op)
                                 : "operands come first";
    if (rule == nullptr) continue;
    return "v" + std::to_string(id) + " = " + describe(graph, id) + " breaks the rule that " + rule;
  }
  const auto is_shown = [&](NodeId id) {
    return id >= 0 && id < graph.size() && is_value(graph[id]) &&
           !overlaps(graph[id].type, TagSet::blank);
  };
  const bool has_results = graph.results.size() == graph.subject().members.size() &&
                           std::ranges::all_of(graph.results, is_shown);
  return has_results ? "" : "not every member has a result that is a value and never blank";
}

}  // namespace filldown::plan
