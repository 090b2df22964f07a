#include "plan/ir/graph.hpp"

#include <algorithm>

#include "plan/ir/calls.hpp"
#include "plan/ir/shape.hpp"

namespace filldown::plan {
namespace {

struct Facts {
  TagSet type = TagSet::none;
  // Provided that its operands are.
  bool is_invariant = true;
};

struct Inference {
  const Graph& graph;
  const Operands& operands;

  Facts operator()(const op::Constant& op) const { return {only(op.value.tag)}; }
  Facts operator()(const op::Text& /*op*/) const { return {TagSet::text}; }
  Facts operator()(const op::Position& /*op*/) const { return {TagSet::number, false}; }
  Facts operator()(const op::Supplied& /*op*/) const { return {TagSet::number}; }
  Facts operator()(const op::Load& op) const { return {op.type, !moves(op.cell)}; }
  Facts operator()(const op::Range& op) const { return {TagSet::none, !moves(op.cells)}; }
  Facts operator()(const op::General& op) const { return {TagSet::any, op.is_invariant}; }
  Facts operator()(const op::ComputedRange& /*op*/) const { return {}; }
  Facts operator()(const op::Build& /*op*/) const { return {}; }
  Facts operator()(const op::Argument& op) const { return {op.type, false}; }
  Facts operator()(const op::Loop& /*op*/) const { return {TagSet::number | TagSet::error, false}; }
  Facts operator()(const op::Earlier& op) const {
    return {op.fold != nullptr ? TagSet::number | TagSet::error : TagSet::any, false};
  }

  Facts operator()(const op::Part& op) const {
    return {op.use == op::Part::Use::flat ? TagSet::none : op.type,
            op.use != op::Part::Use::column};
  }

  Facts operator()(const op::Call& op) const {
    TagSet type = op.function->gives;
    for (int i = 0; i < std::ssize(operands); ++i) {
      if (passes_error(*op.function, i)) type = type | (graph[operands[i]].type & TagSet::error);
    }
    return {type, follows_from_operands(*op.function)};
  }

  Facts operator()(const op::Select& /*op*/) const {
    return {(graph[operands[0]].type & TagSet::error) | graph[operands[1]].type |
            graph[operands[2]].type};
  }
};

}  // namespace

NodeId Graph::add(Op op, Operands operands) {
  const Facts facts = std::visit(Inference{*this, operands}, op);
  Node node = {std::move(op), std::move(operands), facts.type, facts.is_invariant};
  node.is_recurrent = node.as<op::Earlier>() != nullptr || node.as<op::Argument>() != nullptr;
  for (const NodeId operand : node.operands) {
    node.is_invariant = node.is_invariant && (*this)[operand].is_invariant;
    node.is_recurrent = node.is_recurrent || (*this)[operand].is_recurrent;
  }
  nodes_.push_back(std::move(node));
  return size() - 1;
}

NodeId Graph::load(const Reference& cell) {
  const bool is_number = subject_->all_numbers && !(moves(cell) && member_in_line(cell));
  return add(op::Load{cell, is_number ? TagSet::number : TagSet::any});
}

NodeId Graph::call(const functions::Function& function, Operands operands) {
  return add(op::Call{&function}, std::move(operands));
}

NodeId Graph::call(BodyId body, Operands operands) {
  return call(registry().body(body), std::move(operands));
}

NodeId Graph::probe(BodyId body, Operands operands) {
  return add(op::Call{&registry().body(body), true}, std::move(operands));
}

NodeId Graph::select(NodeId condition, NodeId then, NodeId otherwise) {
  return add(op::Select{}, {condition, then, otherwise});
}

NodeId Graph::build(const index::Order& order, Operands operands) {
  return add(op::Build{order}, std::move(operands));
}

NodeId Graph::part(NodeId build, int part, op::Part::Use use, TagSet type) {
  return add(op::Part{part, use, type}, {build});
}

std::optional<int> Graph::member_in_line(const Reference& cell) const {
  for (int member = 0; member < std::ssize(subject_->members); ++member) {
    const Cell first = oriented(subject_->members[member].first, subject_->direction);
    if (first.sheet == cell.sheet && first.column == cell.left.index) return member;
  }
  return std::nullopt;
}

Reference Graph::on_sheet(NodeId id) const {
  const auto* range = (*this)[id].as<op::Range>();
  if (range == nullptr) return oriented((*this)[id].as<op::Load>()->cell, subject_->direction);
  return range->is_turned ? order::turned(range->cells) : range->cells;
}

BodyId Graph::body_of(NodeId id) const {
  const auto* call = (*this)[id].as<op::Call>();
  return call != nullptr ? call->function->id : BodyId::none;
}

std::optional<Value> Graph::constant_of(NodeId id) const {
  const auto* constant = (*this)[id].as<op::Constant>();
  return constant != nullptr ? std::optional(constant->value) : std::nullopt;
}

TagSet Graph::types_of(const Operands& operands) const {
  TagSet seen = TagSet::none;
  for (const NodeId operand : operands) seen = seen | (*this)[operand].type;
  return seen;
}

Graph rewrite(const Graph& graph, const Change& change) {
  std::vector<bool> needed(graph.size());
  for (const NodeId result : graph.results) needed[result] = true;
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    if (!needed[id]) continue;
    for (const NodeId operand : graph[id].operands) needed[operand] = true;
  }

  Graph out(graph.subject());
  out.reserve(graph.size());
  out.notes = graph.notes;
  std::vector<NodeId> renamed(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!needed[id]) continue;
    Node node = graph[id];
    for (NodeId& operand : node.operands) operand = renamed[operand];
    renamed[id] = change(out, std::move(node));
  }
  for (const NodeId result : graph.results) out.results.push_back(renamed[result]);
  return out;
}

}  // namespace filldown::plan
