#include "plan/lower/reordering.hpp"

#include <algorithm>
#include <functional>

#include "functions/registry.hpp"
#include "plan/ir/shape.hpp"

namespace filldown::plan {
namespace {

using namespace functions;

// The other methods count or choose among the cells of their ranges.
bool adds_cells(const Function& body) {
  if (const auto* fold = body.method_as<Fold>()) return fold->checked_combine != BodyId::none;
  if (const auto* conditional = body.method_as<Conditional>()) return conditional->adds;
  return body.method_as<Products>() != nullptr || body.method_as<Deviations>() != nullptr ||
         body.method_as<Fit>() != nullptr;
}

class Call {
 public:
  Call(const syntax::Ast& ast, const syntax::Node& node, Cell first, Direction direction)
      : ast_(ast), node_(node), first_(first), direction_(direction) {}

  bool may_reorder() const {
    const Function& body = ast_.registry->receiver(*node_.function);
    // Short ranges are unrolled in order, and a call in which nothing moves is made once, as it is.
    if (!adds_cells(body) || all_arguments(is_short) || all_arguments(std::not_fn(moves))) {
      return false;
    }
    const std::span<const syntax::NodeId> arguments = ast_.children(node_);
    const auto is_turned_table = [&](syntax::NodeId id) {
      return direction_ == Direction::across &&
             (!cells_at(id) ? is_name(id) : width_of(*cells_at(id)) > 1);
    };
    if (std::ranges::any_of(arguments, is_turned_table)) return true;
    const std::optional<Reference> cells = cells_at(arguments[0]);
    // Only bands are reordered, and only fixed ranges have them.
    if (body.method_as<Conditional>() != nullptr) return !(cells && moves(*cells)) && may_bound();
    if (body.method_as<Fold>() != nullptr && arguments.size() == 1 && cells) {
      return shape_of(*cells) != Shape::growing;
    }
    // An array that is calculated is taken whole.
    const auto is_computed = [&](syntax::NodeId id) { return !cells_at(id) && !is_name(id); };
    return body.method_as<Products>() != nullptr
               ? std::ranges::none_of(arguments, is_computed)
               : arguments.size() > 1 || !is_computed(arguments[0]);
  }

 private:
  bool is_name(syntax::NodeId id) const { return ast_[id].kind == syntax::NodeKind::variable; }

  std::optional<Reference> cells_at(syntax::NodeId id) const {
    if (ast_[id].kind != syntax::NodeKind::reference) return std::nullopt;
    return normalised(ast_.references[ast_[id].index], first_, direction_);
  }

  template <class Suits>
  bool all_arguments(Suits suits) const {
    return std::ranges::all_of(ast_.children(node_), [&](syntax::NodeId id) {
      return ast_[id].kind < syntax::NodeKind::reference || (cells_at(id) && suits(*cells_at(id)));
    });
  }

  // Whether a criterion may be an inequality.
  bool may_bound() const {
    for (int i = 0; const syntax::NodeId id : ast_.children(node_)) {
      const syntax::Node& given = ast_[id];
      if (parameter_at(*node_.function, i++).kind != Kind::criterion) continue;
      const bool is_typed = given.kind == syntax::NodeKind::constant ||
                            (given.kind == syntax::NodeKind::text &&
                             ast_.texts[given.index].find_first_of("<>") != 0);
      if (!is_typed) return true;
    }
    return false;
  }

  const syntax::Ast& ast_;
  const syntax::Node& node_;
  Cell first_;
  Direction direction_;
};

}  // namespace

bool may_reorder(const syntax::Ast& ast, Cell first, Direction direction) {
  return std::ranges::any_of(ast.nodes, [&](const syntax::Node& node) {
    return node.kind == syntax::NodeKind::call && Call(ast, node, first, direction).may_reorder();
  });
}

}  // namespace filldown::plan
