#include "plan/ir/calls.hpp"
#include "plan/passes/passes.hpp"

namespace filldown::plan {
namespace {

// Whether a count that was unrolled is positive in every row where no cell is an error.
bool counts_something(const Graph& graph, NodeId count) {
  const auto is_positive = [&](NodeId term) {
    if (const std::optional<Value> known = graph.constant_of(term)) return known->number > 0;
    return graph.body_of(term) == BodyId::count_term &&
           within(graph[graph[term].operands[0]].type, TagSet::number | TagSet::error);
  };
  for (; graph.body_of(count) == BodyId::combine_sum; count = graph[count].operands[0]) {
    if (is_positive(graph[count].operands[1])) return true;
  }
  return is_positive(count);
}

NodeId narrow(Graph& graph, Node node) {
  auto* call = std::get_if<op::Call>(&node.op);
  if (call == nullptr || node.operands.empty()) return unchanged(graph, std::move(node));

  const functions::Function& function = *call->function;
  if (function.id == BodyId::extreme_or_zero && counts_something(graph, node.operands[1])) {
    return node.operands[0];
  }
  const auto* source = graph[node.operands[0]].as<op::Call>();
  switch (narrowing_of(function, graph.types_of(node.operands),
                       source != nullptr ? source->function : nullptr)) {
    case Narrowing::first_operand: return node.operands[0];
    case Narrowing::false_value: return graph.constant(Value::of_boolean(false));
    case Narrowing::narrow_body:
      call->function = &graph.registry().body(function.narrow_body);
      return narrow(graph, std::move(node));
    case Narrowing::nothing: break;
  }
  return unchanged(graph, std::move(node));
}

}  // namespace

Graph narrow_types(const Graph& graph) { return rewrite(graph, narrow); }

}  // namespace filldown::plan
