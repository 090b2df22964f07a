#include "plan/passes.hpp"

namespace filldown::plan {
namespace {

NodeId narrow(Graph& graph, Node node) {
  auto* call = std::get_if<op::Call>(&node.op);
  if (call == nullptr || node.operands.empty()) return unchanged(graph, std::move(node));

  TagSet seen = TagSet::none;
  for (const NodeId operand : node.operands) seen = seen | graph[operand].type;
  const functions::Function& function = *call->function;
  if (function.identity_tags != TagSet::none && within(seen, function.identity_tags)) {
    return node.operands[0];
  }
  if (function.name != nullptr && std::string_view(function.name) == "ISERROR" &&
      !overlaps(seen, TagSet::error)) {
    return graph.constant(Value::of_boolean(false));
  }
  if (function.narrow_body != nullptr && within(seen, function.narrow_tags)) {
    call->function = &graph.registry().body(function.narrow_body);
    return narrow(graph, std::move(node));
  }
  return unchanged(graph, std::move(node));
}

}  // namespace

Graph narrow_types(const Graph& graph) { return rewrite(graph, narrow); }

}  // namespace filldown::plan
