#include "plan/lower/ast_facts.hpp"

#include <algorithm>

#include "functions/registry.hpp"
#include "plan/ir/shape.hpp"
#include "plan/lower/selections.hpp"

namespace filldown::plan {

using functions::Kind;
using syntax::NodeKind;

AstFacts::AstFacts(const syntax::Ast& ast, Direction direction)
    : ast_(&ast), direction_(direction), facts_(ast.nodes.size()) {
  // A definition may follow its use, so facts take a round for each level of names. Until then,
  // and in recursion, they stay on the safe side.
  constexpr int most_rounds = 8;
  bool changed = true;
  for (int round = 0; changed && round < most_rounds; ++round) {
    changed = false;
    for (std::size_t id = 0; id < facts_.size(); ++id) {
      const Facts facts = derive(ast.nodes[id]);
      changed = changed || facts != facts_[id];
      facts_[id] = facts;
    }
  }
}

AstFacts::Site AstFacts::resolved(Site site) const {
  for (const syntax::Node* node = &(*ast_)[site.node]; node->kind == NodeKind::variable;
       node = &(*ast_)[site.node]) {
    site = {node->index, site.as_array || node->as_array};
  }
  return site;
}

AstFacts::Facts AstFacts::derive(const syntax::Node& node) const {
  Facts facts = {{true, true}, false, false, false, false, false};
  switch (node.kind) {
    case NodeKind::constant:
    case NodeKind::text:
    case NodeKind::missing: return facts;
    case NodeKind::array: facts.single[0] = facts.single[1] = false; return facts;
    case NodeKind::reference: return derive_reference(ast_->references[node.index]);
    case NodeKind::call: return derive_call(node);
    case NodeKind::variable:
      facts = facts_[node.index];
      if (node.as_array) facts.single[0] = facts.single[1];
      return facts;
    default: return {};
  }
}

AstFacts::Facts AstFacts::derive_reference(const Reference& r) const {
  const bool one = is_one_cell(r);
  const bool varies = direction_ == Direction::down ? r.top.relative || r.bottom.relative
                                                    : r.left.relative || r.right.relative;
  const std::optional<std::int64_t> cells = cell_count(r);
  return {{one, one}, varies, false, false, !cells || std::abs(*cells) > short_range_cells, !one};
}

AstFacts::Facts AstFacts::derive_call(const syntax::Node& node) const {
  const functions::Function& function = *node.function;
  const bool is_general = function.general != nullptr;
  const bool uses_own_cell =
      function.id == BodyId::implicit_intersection ||
      (is_general && function.parameter_count > 0 && min_arguments(function) == 0 &&
       (node.child_count == 0 || (*ast_)[ast_->children(node)[0]].kind == NodeKind::missing));
  const bool selects = function.id == BodyId::index_into || function.id == BodyId::extended_lookup;
  const bool keeps_shape =
      selects ? selects_one_value(*ast_, node) : !is_general || function.on_device;
  Facts facts = {.single = {keeps_shape, keeps_shape},
                 .varies = function.is_volatile || uses_own_cell,
                 .intersects = false,
                 .needs_cells = is_general && function.is_volatile,
                 .reads_much = false,
                 .is_area = false};

  for (int i = 0; const syntax::NodeId child : ast_->children(node)) {
    const Facts& inner = facts_[child];
    const Kind kind = parameter_at(function, i++).kind;
    const bool lends_reference = kind == Kind::any || kind == Kind::reference;
    if (takes_one_value(kind) || lends_reference) {
      const bool is_cut = !is_general && (*ast_)[child].kind == NodeKind::reference;
      facts.single[0] = facts.single[0] && (inner.single[0] || is_cut);
      facts.single[1] = facts.single[1] && inner.single[1];
      facts.intersects = facts.intersects || (inner.is_area && !lends_reference);
    }
    // OFFSET and INDIRECT may give an array of references, and the call is then mapped over it.
    facts.single[1] = facts.single[1] && !inner.needs_cells;
    facts.varies = facts.varies || inner.varies;
    facts.intersects = facts.intersects || (inner.intersects && kind != Kind::array);
    facts.needs_cells = facts.needs_cells || inner.needs_cells;
    facts.reads_much = facts.reads_much || inner.reads_much;
    facts.is_area = facts.is_area || (keeps_shape && kind == Kind::any && inner.is_area);
  }
  return facts;
}

}  // namespace filldown::plan
