// The vector form of SUMPRODUCT((keys=A2)*values) and its kin: products of fixed arrays, and of
// comparisons between a fixed array and a value of the row.

#include <algorithm>

#include "index/masked_products.hpp"
#include "plan/ir/shape.hpp"
#include "plan/lower/lowering.hpp"

namespace filldown::plan {
namespace {

using index::FactorKind;
using syntax::NodeKind;

constexpr int max_depth = 24;
constexpr std::size_t operands_of_a_factor = 5;

BodyId body_in(const syntax::Node& node) {
  return node.kind == NodeKind::call ? node.function->id : BodyId::none;
}

std::optional<FactorKind> comparison_in(const syntax::Node& node) {
  using functions::Operation;
  if (node.kind != NodeKind::call || node.function->operation < Operation::equal)
    return std::nullopt;
  return static_cast<FactorKind>(static_cast<int>(node.function->operation) -
                                 static_cast<int>(Operation::equal));
}

}  // namespace

class Lowering::Product {
 public:
  Product(Lowering& lowering, Guard guard)
      : lowering_(lowering), graph_(lowering.graph_), ast_(lowering.ast_), guard_(guard) {}

  std::optional<NodeId> lower(const syntax::Node& call) {
    for (const syntax::NodeId argument : ast_.children(call)) {
      const int before = factors_;
      if (!add(argument, FactorKind::argument, 0) || factors_ == before) return std::nullopt;
      ++argument_;
    }
    if (!varies_ || factors_ > index::max_factors) return std::nullopt;
    const Turn turn = lowering_.turn_of(arrays_);
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      const std::optional<NodeId> range = lowering_.range(
          arrays_[i], guard_, functions::Kind::array, turn.is_worthwhile && !turn.has_table);
      if (!range) return std::nullopt;
      operands_[i * operands_of_a_factor] = *range;
    }
    operands_.insert(operands_.begin(), 2, NodeId{operands_.front()});
    const auto& recipe = scans_ ? index::scanned_products : index::masked_products;
    return graph_.part(graph_.build(recipe(), operands_), 0, op::Part::Use::column,
                       TagSet::number | TagSet::error);
  }

 private:
  bool is_fixed(syntax::NodeId id) const { return lowering_.facts_.is_invariant({id, true}); }

  // `kind` says what becomes of the expression's values.
  bool add(syntax::NodeId id, FactorKind kind, int depth) {
    if (depth == max_depth) return false;
    const syntax::Node& node = ast_[id];
    if (kind == FactorKind::operand && node.kind == NodeKind::constant) {
      return node.value.tag == Tag::number && node.value.number == 1;
    }
    const std::span<const syntax::NodeId> children = ast_.children(node);
    const auto add_operand = [&](syntax::NodeId child) {
      return add(child, FactorKind::operand, depth + 1);
    };
    if (body_in(node) == BodyId::negate && body_in(ast_[children[0]]) == BodyId::negate) {
      return add_operand(ast_.children(ast_[children[0]])[0]);
    }
    const std::optional<FactorKind> comparison = comparison_in(node);
    if (is_fixed(id)) {
      // Two weights multiply alike in any order, and cannot overflow before a later factor is 0.
      if (weights_ == 2) return false;
      weights_ += comparison ? 0 : 1;
      return append(id, graph_.mode(0), kind, false);
    }
    if (body_in(node) == BodyId::multiply) return std::ranges::all_of(children, add_operand);
    if (!comparison || kind != FactorKind::operand || weights_ == 2) return false;

    const bool value_is_left = lowering_.extent_of(children[0]) == single;
    const syntax::NodeId scalar = children[value_is_left ? 0 : 1];
    if (lowering_.extent_of(scalar) != single) return false;
    const NodeId value = lowering_.value(scalar, guard_);
    varies_ = true;
    scans_ = scans_ || comparison != FactorKind::equal;
    return !graph_[value].is_recurrent &&
           append(children[value_is_left ? 1 : 0], value, *comparison, value_is_left);
  }

  bool append(syntax::NodeId array, NodeId value, FactorKind kind, bool value_is_left) {
    const std::optional<Extent> extent = lowering_.extent_of(array);
    if (!extent || extent == single || !is_fixed(array) || (extent_ && extent != extent_)) {
      return false;
    }
    extent_ = extent;
    arrays_.push_back(array);
    operands_.insert(operands_.end(), {NodeId{}, value, graph_.mode(static_cast<int>(kind)),
                                       graph_.mode(argument_), graph_.mode(value_is_left ? 1 : 0)});
    ++factors_;
    return true;
  }

  Lowering& lowering_;
  Graph& graph_;
  const syntax::Ast& ast_;
  Guard guard_;
  std::vector<syntax::NodeId> arrays_;
  // The first of each factor's is its array, once it is known whether they are turned.
  Operands operands_;
  std::optional<Extent> extent_;
  int argument_ = 0;
  int factors_ = 0;
  int weights_ = 0;
  bool varies_ = false;
  bool scans_ = false;
};

std::optional<NodeId> Lowering::masked_product(const syntax::Node& call, Guard guard) {
  if (call.function->method_as<functions::Products>() == nullptr) return std::nullopt;
  return Product(*this, guard).lower(call);
}

}  // namespace filldown::plan
