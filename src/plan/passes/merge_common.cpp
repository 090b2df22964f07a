#include <unordered_map>

#include "plan/ir/calls.hpp"
#include "plan/passes/passes.hpp"

namespace filldown::plan {
namespace {

std::size_t hash_of(const Node& node) {
  std::size_t hash = node.op.index();
  const auto mix = [&](std::size_t word) { hash = (hash ^ word) * 0x9e37'79b9'7f4a'7c15 + 1; };
  for (const NodeId operand : node.operands) mix(operand);
  if (const auto* constant = node.as<op::Constant>()) {
    mix(std::hash<double>{}(constant->value.number));
  } else if (const auto* text = node.as<op::Text>()) {
    mix(std::hash<std::string>{}(text->text));
  } else if (const auto* load = node.as<op::Load>()) {
    mix(load->cell.top.index);
    mix(load->cell.left.index);
  }
  return hash;
}

}  // namespace

Graph merge_common(const Graph& graph) {
  std::unordered_multimap<std::size_t, NodeId> known;
  return rewrite(graph, [&](Graph& out, Node node) {
    const auto* call = node.as<op::Call>();
    if (call != nullptr && !follows_from_operands(*call->function)) {
      return unchanged(out, std::move(node));
    }
    const std::size_t hash = hash_of(node);
    for (auto [entry, end] = known.equal_range(hash); entry != end; ++entry) {
      const Node& other = out[entry->second];
      if (other.op == node.op && other.operands == node.operands) return entry->second;
    }
    return known.emplace(hash, unchanged(out, std::move(node)))->second;
  });
}

}  // namespace filldown::plan
