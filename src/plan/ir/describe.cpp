#include "plan/ir/describe.hpp"

#include <array>
#include <charconv>
#include <set>
#include <utility>

#include "plan/ir/shape.hpp"
#include "plan/lower/ast_facts.hpp"
#include "plan/lower/scans.hpp"

namespace filldown::plan {
namespace {

std::string name_of(NodeId id) { return "v" + std::to_string(id); }

std::string words_for(TagSet type) {
  if (type == TagSet::any) return "any";
  constexpr std::array names = {"number", "blank", "boolean", "text", "error"};
  std::string words;
  for (std::size_t tag = 0; tag < names.size(); ++tag) {
    if (!overlaps(type, only(static_cast<Tag>(tag)))) continue;
    words += words.empty() ? "" : "|";
    words += names[tag];
  }
  return words;
}

struct Wording {
  const Graph& graph;

  std::string source(int member, syntax::NodeId node) const {
    const Member& group = graph.subject().members[member];
    return to_text(*group.ast, node, group.first);
  }
  std::string address(const Reference& cells) const {
    const Member& group = graph.subject().members.front();
    return to_text(*group.ast, cells, group.first);
  }

  std::string operator()(const op::Constant& op) const {
    switch (op.value.tag) {
      case Tag::blank: return "blank";
      case Tag::boolean: return op.value.number != 0 ? "TRUE" : "FALSE";
      case Tag::error: return std::string(to_string(op.value.error()));
      default: break;
    }
    std::array<char, 32> digits;
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), op.value.number).ptr};
  }
  std::string operator()(const op::Text& op) const { return '"' + op.text + '"'; }
  std::string operator()(const op::Position& /*op*/) const { return "position"; }
  std::string operator()(const op::Supplied& op) const {
    return op.kind == functions::Kind::clock ? "clock" : "random stream";
  }
  std::string operator()(const op::Load& op) const {
    return address(oriented(op.cell, graph.subject().direction));
  }
  std::string operator()(const op::Range& op) const {
    return address(op.is_turned ? order::turned(op.cells) : op.cells);
  }
  std::string operator()(const op::General& op) const {
    return "general evaluator: " + source(op.member, op.node);
  }
  std::string operator()(const op::ComputedRange& op) const { return source(op.member, op.node); }
  std::string operator()(const op::Call& op) const { return std::string(op.function->body); }
  std::string operator()(const op::Select& /*op*/) const { return "select"; }
  std::string operator()(const op::Build& op) const { return op.order.recipe->name; }
  std::string operator()(const op::Part& op) const { return "part " + std::to_string(op.part); }
  std::string operator()(const op::Argument& op) const {
    return "argument " + std::to_string(op.index);
  }
  std::string operator()(const op::Loop& op) const {
    return "a fused loop to " +
           std::string(op.stage->steps[op.stage->outputs[op.output]].function->body);
  }
  std::string operator()(const op::Earlier& op) const {
    return (op.fold != nullptr ? "running total up to result " : "result ") +
           std::to_string(op.member + 1) + ", " + std::to_string(op.distance) + " back";
  }
};

bool loops_over_ranges(const Node& node) {
  const auto* call = node.as<op::Call>();
  return call != nullptr && !call->is_probe && !node.is_invariant;
}

std::string strategy_of(const Node& user) {
  if (const auto* build = user.as<op::Build>()) return build->order.recipe->name;
  if (user.as<op::Loop>() != nullptr) return "a fused loop for each distinct row";
  if (user.is_invariant) return "once per call";
  return loops_over_ranges(user) ? "a loop in each row" : "read by position";
}

std::string shape_name(const Node& range) {
  constexpr std::array names = {"fixed", "growing", "shrinking", "sliding"};
  const auto* cells = range.as<op::Range>();
  return names[static_cast<std::size_t>(cells != nullptr ? shape_of(cells->cells) : Shape::fixed)];
}

bool is_quadratic(const Graph& graph, const Node& node) {
  if (const auto* build = node.as<op::Build>()) return build->order.recipe->may_be_quadratic;
  if (const auto* general = node.as<op::General>(); general != nullptr && !node.is_invariant) {
    const Subject& subject = graph.subject();
    const Member& group = subject.members[general->member];
    return !general->is_rare &&
           scans_for_each_cell(*group.ast, general->node, group.first, subject.direction);
  }
  if (node.as<op::Loop>() != nullptr) return true;
  if (!loops_over_ranges(node)) return false;
  for (const NodeId id : node.operands) {
    const Subject& subject = graph.subject();
    if (const auto* computed = graph[id].as<op::ComputedRange>();
        computed != nullptr && AstFacts(*subject.members[computed->member].ast, subject.direction)
                                   .may_read_much(computed->node)) {
      return true;
    }
    const auto* range = graph[id].as<op::Range>();
    if (range == nullptr || is_short(range->cells)) continue;
    // Rows that each read their own row of cells read every cell once.
    if (!moves(range->cells) || height_of(range->cells) != 1) return true;
  }
  return false;
}

}  // namespace

std::string describe(const Graph& graph) {
  std::string text;
  std::set<std::string> strategies(graph.notes.begin(), graph.notes.end());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    text += name_of(id) + " = " + std::visit(Wording{graph}, node.op);
    for (const char* before = " ("; const NodeId operand : node.operands) {
      text += std::exchange(before, ", ") + name_of(operand);
      if (!graph[operand].is_range()) continue;
      strategies.insert(std::visit(Wording{graph}, graph[operand].op) + ": " +
                        shape_name(graph[operand]) + ", " + strategy_of(node));
    }
    if (!node.operands.empty()) text += ")";
    if (node.type != TagSet::none) text += " : " + words_for(node.type);
    if (node.is_invariant && !node.operands.empty()) text += "  [once]";
    if (node.is_recurrent) text += "  [in row order]";
    if (is_quadratic(graph, node)) text += "  [quadratic]";
    text += '\n';
  }
  for (const NodeId result : graph.results) text += "result " + name_of(result) + '\n';
  for (const std::string& strategy : strategies) text += "range " + strategy + '\n';
  return text;
}

std::string describe(const Graph& graph, NodeId id) {
  return std::visit(Wording{graph}, graph[id].op);
}

bool is_quadratic(const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (is_quadratic(graph, graph[id])) return true;
  }
  return false;
}

}  // namespace filldown::plan
