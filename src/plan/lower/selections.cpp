#include "plan/lower/selections.hpp"

#include <optional>

#include "functions/function.hpp"
#include "plan/ir/shape.hpp"
#include "syntax/references.hpp"

namespace filldown::plan {
namespace {

using syntax::NodeKind;
using syntax::Side;
using syntax::side_between;

struct Sides {
  Side height;
  Side width;

  bool operator==(const Sides&) const = default;
};

// Of a reference or an array constant.
std::optional<Sides> sides_of(const syntax::Ast& ast, syntax::NodeId id,
                              std::optional<Filling> filling) {
  const syntax::Node& node = behind_variables(ast, id);
  if (node.kind == NodeKind::array) {
    return Sides{{node.child_count / node.index - 1}, {node.index - 1}};
  }
  if (node.kind != NodeKind::reference) return std::nullopt;
  Reference r = ast.references[node.index];
  if (filling) r = oriented(normalised(r, filling->first, filling->direction), filling->direction);
  return Sides{side_between(r.top, r.bottom), side_between(r.left, r.right)};
}

bool index_selects_one(const syntax::Ast& ast, std::span<const syntax::NodeId> arguments,
                       std::optional<Filling> filling) {
  const std::optional<Sides> table = sides_of(ast, arguments[0], filling);
  if (!table) return false;
  const auto picks = [&](std::size_t i) {
    return i < arguments.size() && is_never_zero(ast, arguments[i]);
  };
  if (arguments.size() == 2) return picks(1) && (table->height.is_one() || table->width.is_one());
  return (picks(1) || table->height.is_one()) && (picks(2) || table->width.is_one());
}

}  // namespace

bool selects_one_value(const syntax::Ast& ast, const syntax::Node& call,
                       std::optional<Filling> filling) {
  const std::span<const syntax::NodeId> arguments = ast.children(call);
  if (call.function->id == BodyId::index_into) return index_selects_one(ast, arguments, filling);
  const std::optional<Sides> results = sides_of(ast, arguments[2], filling);
  return results && (results->height.is_one() || results->width.is_one()) &&
         sides_of(ast, arguments[1], filling) == results;
}

}  // namespace filldown::plan
