#include <algorithm>

#include "plan/folds.hpp"
#include "plan/lowering.hpp"
#include "plan/passes.hpp"
#include "plan/shape.hpp"

namespace filldown::plan {

using functions::Kind;
using syntax::NodeKind;

Graph lower(const Subject& subject) {
  Graph graph(subject);
  for (int member = 0; member < std::ssize(subject.members); ++member) {
    graph.results.push_back(Lowering(graph, member).result());
  }
  return graph;
}

Lowering::Lowering(Graph& graph, int member)
    : graph_(graph),
      member_(member),
      ast_(*graph.subject().members[member].ast),
      first_(graph.subject().members[member].first),
      direction_(graph.subject().direction),
      facts_(ast_, direction_) {}

NodeId Lowering::result() {
  // A RAND in a lambda counts its draws for the cell, so they must all be made in one step.
  const bool may_draw_again =
      ast_.is_volatile && std::ranges::count(ast_.nodes, NodeKind::lambda, &syntax::Node::kind) > 0;
  return graph_.call("to_result", {may_draw_again ? general(ast_.root, std::nullopt)
                                                  : value(ast_.root, std::nullopt)});
}

std::optional<syntax::NodeId> Lowering::definition(syntax::NodeId id) const {
  const AstFacts::Site site = facts_.resolved({id, ast_.is_array_formula});
  const NodeKind kind = ast_[site.node].kind;
  const bool has_mode = kind == NodeKind::call || kind == NodeKind::apply;
  if (has_mode && site.as_array != ast_.is_array_formula) return std::nullopt;
  return site.node;
}

std::optional<Reference> Lowering::reference_at(syntax::NodeId id) const {
  const syntax::Node& node = ast_[facts_.resolved({id, false}).node];
  if (node.kind != NodeKind::reference) return std::nullopt;
  const Reference reference = normalised(ast_.references[node.index], first_, direction_);
  return reference.sheet == reference.last_sheet ? std::optional(reference) : std::nullopt;
}

NodeId Lowering::value(syntax::NodeId id, Guard guard, Conversion for_list) {
  const auto key = std::tuple(id, guard, for_list);
  if (const auto found = lowered_.find(key); found != lowered_.end()) return found->second;
  const std::optional<NodeId> form = vector_form(id, guard, for_list);
  NodeId node = form ? *form : general(id, guard);
  if (!form && for_list != nullptr) node = graph_.call(*for_list, {node});
  lowered_.emplace(key, node);
  return node;
}

NodeId Lowering::converted(syntax::NodeId id, Guard guard, Kind kind) {
  return graph_.call(*graph_.registry().coercion(kind), {value(id, guard)});
}

NodeId Lowering::general(syntax::NodeId id, Guard guard) {
  const bool invariant = facts_.is_invariant({id, ast_.is_array_formula}) &&
                         (ast_.is_array_formula || !facts_.may_be_area(id));
  const op::General op = {member_, id, invariant};
  return guard && !invariant ? graph_.add(op, {*guard}) : graph_.add(op);
}

std::optional<NodeId> Lowering::vector_form(syntax::NodeId id, Guard guard, Conversion for_list) {
  const syntax::Node& node = ast_[id];
  const auto direct = [&](std::optional<NodeId> form) {
    return form && for_list != nullptr ? graph_.call(*for_list, {*form}) : form;
  };
  switch (node.kind) {
    case NodeKind::constant: return direct(graph_.constant(node.value));
    case NodeKind::text: return direct(graph_.add(op::Text{ast_.texts[node.index]}));
    case NodeKind::missing: return direct(graph_.constant({}));
    case NodeKind::reference: {
      const std::optional<Reference> reference = reference_at(id);
      if (!reference) return std::nullopt;
      return is_one_cell(*reference) ? cell(*reference) : intersection(*reference);
    }
    case NodeKind::variable: {
      // A definition is shared by all its uses, and so has no guard.
      const std::optional<syntax::NodeId> defined = definition(id);
      if (!defined || facts_.may_need_cells(id)) return std::nullopt;
      return value(*defined, std::nullopt, for_list);
    }
    case NodeKind::call:
      if (node.function->general != nullptr) return special_form(node, guard, for_list);
      if (const std::optional<NodeId> sum = masked_product(node, guard)) return direct(sum);
      lower_left_chain(id, guard);
      return direct(body_call(id, guard));
    default: return std::nullopt;
  }
}

// A sum of thousands of terms is a tree as deep. Lowered from the bottom, it needs no deep stack.
void Lowering::lower_left_chain(syntax::NodeId id, Guard guard) {
  std::vector<syntax::NodeId> chain;
  for (const syntax::Node* node = &ast_[id];
       node->kind == NodeKind::call && node->function->general == nullptr &&
       node->child_count > 0 && takes_one_value(node->function->parameters[0].kind);
       node = &ast_[chain.back()]) {
    const syntax::NodeId left = ast_.children(*node).front();
    if (lowered_.contains({left, guard, nullptr})) break;
    chain.push_back(left);
  }
  for (; !chain.empty(); chain.pop_back()) value(chain.back(), guard);
}

NodeId Lowering::cell(const Reference& reference) {
  const Subject& subject = graph_.subject();
  const bool down = direction_ == Direction::down;
  const Coordinate along = down ? reference.top : reference.left;
  const int across = down ? reference.left.index : reference.top.index;
  for (int member = 0; along.relative && member < std::ssize(subject.members); ++member) {
    const Cell first = subject.members[member].first;
    if (first.sheet != reference.sheet || (down ? first.column : first.row) != across) continue;
    if (along.index < 0) return graph_.add(op::Earlier{member, -along.index});
    if (along.index == 0 && member < member_) return graph_.results[member];
  }
  return graph_.load(reference);
}

// Where one value is wanted, a fixed range along the group is its cell in the same row or column.
std::optional<NodeId> Lowering::intersection(const Reference& reference) {
  const bool down = direction_ == Direction::down;
  if (ast_.is_array_formula || moves(reference) ||
      (down ? width_of(reference) : *height_of(reference)) != 1) {
    return std::nullopt;
  }
  Reference own = reference;
  (down ? own.top : own.left) = (down ? own.bottom : own.right) = {0, true};
  const NodeId inside = graph_.call(
      "lies_between",
      {graph_.add(op::Position{}), graph_.number(down ? reference.top.index : reference.left.index),
       graph_.number(down ? reference.bottom.index : reference.right.index)});
  return graph_.select(inside, graph_.add(op::Load{own}),
                       graph_.constant(Value::of_error(Error::value)));
}

std::optional<NodeId> Lowering::range(syntax::NodeId id, Guard guard, Kind kind, bool in_list) {
  if (const std::optional<Reference> reference = reference_at(id)) {
    if (is_one_cell(*reference)) return cell(*reference);
    if (direction_ == Direction::across && moves(*reference)) return std::nullopt;
    return graph_.add(op::Range{*reference});
  }
  const AstFacts::Site site = {id, ast_.is_array_formula || kind == Kind::array};
  if (!facts_.is_single(site)) {
    if (!facts_.is_invariant(site)) return std::nullopt;
    return graph_.add(op::ComputedRange{member_, id, kind == Kind::array});
  }
  if (!in_list || site.as_array != ast_.is_array_formula) return std::nullopt;

  // Whether a list converts a value depends on its being a cell, which a General node hides.
  const std::optional<syntax::NodeId> defined = definition(id);
  if (!defined) return std::nullopt;
  const Conversion conversion = graph_.registry().coercion(kind);
  const syntax::Node& node = ast_[*defined];
  if (node.kind == NodeKind::call && node.function->general != nullptr) {
    return special_form(node, guard, conversion);
  }
  return value(id, guard, conversion);
}

// To a list of numbers, a short range is the same as its cells. Taking them one by one reaches the
// results of members, and works in a group that runs across.
bool Lowering::append_cells(Operands& operands, syntax::NodeId id, Kind kind) {
  const std::optional<Reference> cells = reference_at(id);
  if ((kind != Kind::numbers && kind != Kind::logicals) || !cells || !moves(*cells) ||
      !is_short(*cells) || std::ssize(operands) + *cell_count(*cells) > functions::max_arguments) {
    return false;
  }
  const auto holds = [&](const Member& member) {
    return member.first.sheet == cells->sheet && member.first.column >= cells->left.index &&
           member.first.column <= cells->right.index;
  };
  if (direction_ == Direction::down && std::ranges::none_of(graph_.subject().members, holds)) {
    return false;
  }
  for (const Reference& one : cells_of(*cells)) operands.push_back(cell(one));
  return true;
}

void Lowering::append_value(Operands& operands, NodeId value,
                            const functions::Parameter& parameter) {
  if (const std::optional<Value> constant = graph_.constant_of(value);
      constant && parameter.is_mode) {
    value = graph_.add(op::Constant{*constant, true});
  }
  if (parameter.kind == Kind::criterion) {
    operands.push_back(graph_.call("criterion_relation", {value}));
    operands.push_back(graph_.call("criterion_operand", {value}));
    return;
  }
  const functions::Function* coercion = graph_.registry().coercion(parameter.kind);
  operands.push_back(coercion != nullptr ? graph_.call(*coercion, {value}) : value);
}

NodeId Lowering::supplied(Kind kind, syntax::NodeId site) {
  if (kind == Kind::clock) return graph_.add(op::Supplied{kind});
  if (kind == Kind::stream) return graph_.add(op::Supplied{kind, first_.sheet, site});
  if ((kind == Kind::own_row) == (direction_ == Direction::down)) return graph_.add(op::Position{});
  return graph_.number(kind == Kind::own_row ? first_.row : first_.column);
}

// A total of a member's own earlier rows, as in MAX($B$1:B1)+1, is carried from row to row.
NodeId Lowering::part_call(std::string_view part, const Operands& operands) {
  const Fold* fold = find_fold(part);
  const auto* range = operands.size() == 1 ? graph_[operands[0]].as<op::Range>() : nullptr;
  if (fold != nullptr && !fold->is_inclusive && range != nullptr &&
      shape_of(range->cells) == Shape::growing && width_of(range->cells) == 1 &&
      range->cells.bottom.index < 0) {
    const Reference cells = range->cells;
    const NodeId last = cell({.top = cells.bottom, .left = cells.left, .sheet = cells.sheet});
    if (const auto* earlier = graph_[last].as<op::Earlier>()) {
      const op::Earlier total = {earlier->member, earlier->distance, fold, cells.top.index};
      return graph_.call("checked_total", {graph_.add(total)});
    }
  }
  return graph_.call(part, operands);
}

std::optional<NodeId> Lowering::body_call(syntax::NodeId id, Guard guard) {
  const functions::Function& function = *ast_[id].function;
  const functions::Function& receiver =
      function.parts[0] != nullptr ? graph_.registry().body(function.parts[0]) : function;
  const std::span<const syntax::NodeId> arguments = ast_.children(ast_[id]);
  const int given = static_cast<int>(arguments.size());
  const int declared = declared_arguments(function);

  Operands operands;
  for (int i = 0; i < std::max(given, declared - function.repeated); ++i) {
    const functions::Parameter& parameter = parameter_at(function, i);
    if (i >= given || (parameter.empty_is_absent && ast_[arguments[i]].kind == NodeKind::missing)) {
      append_value(operands, graph_.constant(fallback_of(parameter)), parameter);
    } else if (takes_one_value(parameter.kind)) {
      append_value(operands, value(arguments[i], guard), parameter);
    } else {
      const bool in_list =
          slot_at(receiver, static_cast<int>(operands.size())) == functions::Slot::list;
      if (in_list && append_cells(operands, arguments[i], parameter.kind)) continue;
      const std::optional<NodeId> cells = range(arguments[i], guard, parameter.kind, in_list);
      if (!cells) return std::nullopt;
      operands.push_back(*cells);
    }
  }
  for (int i = declared; i < function.parameter_count; ++i) {
    operands.push_back(supplied(function.parameters[i].kind, id));
  }
  if (&receiver == &function) return graph_.call(function, std::move(operands));

  Operands parts;
  for (const char* part : function.parts) {
    if (part != nullptr) parts.push_back(part_call(part, operands));
  }
  return graph_.call(function, std::move(parts));
}

}  // namespace filldown::plan
