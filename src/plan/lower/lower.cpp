#include <algorithm>

#include "functions/calling.hpp"
#include "plan/ir/shape.hpp"
#include "plan/lower/lowering.hpp"
#include "plan/passes/passes.hpp"
#include "syntax/result_ranges.hpp"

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
  return graph_.call(BodyId::to_result, {may_draw_again ? general(ast_.root, std::nullopt)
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

NodeId Lowering::unless_error(NodeId value, syntax::NodeId id, Guard guard) {
  const NodeId failed = graph_.call(BodyId::is_error, {value});
  const NodeId exact =
      graph_.add(op::General{member_, id, false, true}, {within(guard, failed, true)});
  return graph_.select(failed, exact, value);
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
      if (const std::optional<NodeId> total = fused_loop(id, guard)) return direct(total);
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
  const std::optional<int> member = graph_.member_in_line(reference);
  if (member && reference.top.relative) {
    if (reference.top.index < 0) return graph_.add(op::Earlier{*member, -reference.top.index});
    if (reference.top.index == 0 && member < member_) return graph_.results[*member];
  }
  return graph_.load(reference);
}

// Where one value is wanted, a fixed range along the group is its cell in the same row or column.
std::optional<NodeId> Lowering::intersection(const Reference& reference) {
  if (ast_.is_array_formula || moves(reference) || width_of(reference) != 1) return std::nullopt;
  Reference own = reference;
  own.top = own.bottom = {0, true};
  const NodeId inside = graph_.call(BodyId::lies_between,
                                    {graph_.add(op::Position{}), graph_.number(reference.top.index),
                                     graph_.number(reference.bottom.index)});
  return graph_.select(inside, graph_.add(op::Load{own}),
                       graph_.constant(Value::of_error(Error::value)));
}

std::optional<NodeId> Lowering::range(syntax::NodeId id, Guard guard, Kind kind, bool is_turned,
                                      bool in_list) {
  if (const std::optional<Reference> reference = reference_at(id)) {
    if (is_one_cell(*reference)) return cell(*reference);
    if (direction_ == Direction::down || is_turned)
      return graph_.add(op::Range{*reference, is_turned});
    if (moves(*reference)) return std::nullopt;
    return graph_.add(op::Range{order::turned(*reference)});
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

// Only the evaluator resizes it, so neither of the ranges that decide it may vary.
std::optional<NodeId> Lowering::result_range(const syntax::Node& call, Kind kind) {
  const std::span<const syntax::NodeId> arguments = ast_.children(call);
  for (const int i : {*searched_argument(call), 2}) {
    if (!facts_.is_invariant({arguments[i], ast_.is_array_formula || kind == Kind::array})) {
      return std::nullopt;
    }
  }
  return graph_.add(op::ComputedRange{member_, arguments[2], kind == Kind::array});
}

// To a list of numbers, a short range is the same as its cells. Taking them one by one reaches the
// results of members, and keeps Excel's order in a group that runs across.
bool Lowering::append_cells(Operands& operands, syntax::NodeId id, Kind kind) {
  const std::optional<Reference> cells = reference_at(id);
  if ((kind != Kind::numbers && kind != Kind::logicals) || !cells || !moves(*cells) ||
      !is_short(*cells) || std::ssize(operands) + *cell_count(*cells) > functions::max_arguments) {
    return false;
  }
  const std::vector<Reference> all = cells_of(*cells, direction_);
  const auto is_of_member = [&](const Reference& one) {
    return graph_.member_in_line(one).has_value();
  };
  if (direction_ == Direction::down && std::ranges::none_of(all, is_of_member)) return false;
  for (const Reference& one : all) operands.push_back(cell(one));
  return true;
}

void Lowering::append_value(Operands& operands, NodeId value,
                            const functions::Parameter& parameter) {
  if (const std::optional<Value> constant = graph_.constant_of(value);
      constant && parameter.is_mode) {
    value = graph_.add(op::Constant{*constant, true});
  }
  if (parameter.kind == Kind::criterion) {
    operands.push_back(graph_.call(BodyId::criterion_relation, {value}));
    operands.push_back(graph_.call(BodyId::criterion_operand, {value}));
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
NodeId Lowering::part_call(const functions::Function& part, const Operands& operands) {
  const auto* fold = part.method_as<functions::Fold>();
  const auto* range = operands.size() == 1 ? graph_[operands[0]].as<op::Range>() : nullptr;
  if (fold != nullptr && !fold->is_inclusive && range != nullptr &&
      shape_of(range->cells) == Shape::growing && width_of(range->cells) == 1 &&
      range->cells.bottom.index < 0) {
    const Reference cells = range->cells;
    const NodeId last = cell({.top = cells.bottom, .left = cells.left, .sheet = cells.sheet});
    if (const auto* earlier = graph_[last].as<op::Earlier>()) {
      const op::Earlier total = {earlier->member, earlier->distance, fold, cells.top.index};
      return graph_.call(BodyId::checked_total, {graph_.add(total)});
    }
  }
  return graph_.call(part, operands);
}

std::optional<NodeId> Lowering::bound_call(syntax::NodeId id, const functions::Function& function,
                                           Guard guard, bool is_turned) {
  const functions::Function& receiver = graph_.registry().receiver(function);
  const std::span<const syntax::NodeId> arguments = ast_.children(ast_[id]);
  Operands operands;
  bool has_form = true;
  const auto given = [&](const functions::Parameter& parameter, int i) {
    const Kind kind = parameter.kind;
    if (!has_form) return;
    if (takes_one_value(kind)) return append_value(operands, value(arguments[i], guard), parameter);
    const bool in_list =
        slot_at(receiver, static_cast<int>(operands.size())) == functions::Slot::list;
    if (in_list && append_cells(operands, arguments[i], kind)) return;
    const std::optional<NodeId> cells = i == 2 && ast_[id].resizes
                                            ? result_range(ast_[id], kind)
                                            : range(arguments[i], guard, kind, is_turned, in_list);
    // A computed range does not tell whether it was an array or cells.
    has_form = cells && !(parameter.fills_arrays && graph_[*cells].as<op::ComputedRange>());
    if (has_form) operands.push_back(*cells);
  };
  bind_arguments(
      function, static_cast<int>(arguments.size()),
      [&](int i) { return ast_[arguments[i]].kind == NodeKind::missing; }, given,
      [&](const functions::Parameter& parameter) {
        append_value(operands, graph_.constant(fallback_of(parameter)), parameter);
      },
      [&](Kind kind) { operands.push_back(supplied(kind, id)); });
  if (!has_form) return std::nullopt;
  if (&receiver == &function) return graph_.call(function, std::move(operands));

  Operands parts;
  for (const BodyId part : function.parts) {
    if (part != BodyId::none) parts.push_back(part_call(graph_.registry().body(part), operands));
  }
  return graph_.call(function, std::move(parts));
}

}  // namespace filldown::plan
