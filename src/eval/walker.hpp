// The walk over one tree for one cell.
#pragma once

#include <memory>
#include <span>

#include "eval/cell_state.hpp"

namespace filldown::eval {

// The variables of one call of a lambda, or of the formula itself.
struct Frame : std::enable_shared_from_this<Frame> {
  struct Known {
    NodeId definition;
    bool as_array;
    Operand operand;
  };

  // The frame in which the lambda was made; null if that is the formula's.
  std::shared_ptr<Frame> outer;
  // The nodes from the lambda's first parameter up to the lambda. They hold its LET definitions.
  NodeId first = 0;
  NodeId end = 0;
  // The longest chain of frames that this one keeps alive. Freeing them recurses that deep.
  int height = 0;
  // The parameters in order, and then the definitions that were calculated.
  SmallVector<Known, 3> known;
};

// Where an expression stands.
struct Scope {
  Frame* frame = nullptr;
  // Whether a range stays whole where one value is wanted.
  bool as_array = false;
};

class Walker {
 public:
  // Whether the order of calculation took the tree's references into account.
  enum class References : bool { unforeseen, foreseen };

  Walker(const syntax::Ast& ast, CellState& state, References references = References::foreseen)
      : ast_(ast),
        state_(state),
        is_foreseen_(references == References::foreseen && state.partial_reads() == nullptr) {}

  const syntax::Ast& ast() const { return ast_; }
  CellState& state() const { return state_; }

  // A reference stays a reference. A lambda in the result must not outlive the walker.
  Operand evaluate(NodeId id, Scope scope);
  // The same, but a long array may be a series.
  Operand defer(NodeId id, Scope scope);

  Operand call_lambda(NodeId lambda, std::shared_ptr<Frame> outer,
                      std::span<const Operand> arguments);

 private:
  Operand leaf(const syntax::Node& node);
  Operand reference(const Reference& reference) const;
  bool read_simple(const syntax::Node& node, Value& value) const;
  Operand variable(const syntax::Node& node, Scope scope);
  Operand closure(NodeId id, Scope scope);
  Operand apply(const syntax::Node& node, Scope scope);
  // `first` is null, or the first argument, already calculated.
  Operand call(NodeId id, Scope scope, Operand* first);
  Operand plain_call(NodeId id, Scope scope, Operand* first);
  Operand resume_call(NodeId id, Scope scope, std::span<const Value> values, Operand& last);
  Operand any_call(NodeId id, Scope scope, std::span<Operand> calculated);
  bool leads_to_call(NodeId id) const;
  Operand chain(NodeId id, Scope scope);

  const syntax::Ast& ast_;
  CellState& state_;
  // Whether the cells that the tree refers to are known to be calculated.
  bool is_foreseen_;
  Frame formula_;
};

}  // namespace filldown::eval
