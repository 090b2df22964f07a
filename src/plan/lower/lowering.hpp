// Turns one member's AST into nodes. lower.cpp has the general rules, and lower_forms.cpp those for
// the functions that are lazy or look at references.
#pragma once

#include <map>
#include <optional>

#include "plan/ir/graph.hpp"
#include "plan/lower/ast_facts.hpp"

namespace filldown::plan {

class Lowering {
 public:
  // A node that is true in the rows where an expression's value is wanted, if that is not all.
  using Guard = std::optional<NodeId>;

  // The results of earlier members must be in the graph.
  Lowering(Graph& graph, int member);

  NodeId result();

 private:
  // How a value is wanted: as it is, or as an item of a list, which converts it unless it is a
  // cell.
  using Conversion = const functions::Function*;

  NodeId value(syntax::NodeId id, Guard guard, Conversion for_list = nullptr);
  NodeId converted(syntax::NodeId id, Guard guard, functions::Kind kind);
  NodeId general(syntax::NodeId id, Guard guard);
  // `value`, but the general evaluator decides the cells where that is an error.
  NodeId unless_error(NodeId value, syntax::NodeId id, Guard guard);
  NodeId cell(const Reference& reference);
  std::optional<NodeId> intersection(const Reference& reference);
  void lower_left_chain(syntax::NodeId id, Guard guard);

  // Empty where there is no vector form.
  std::optional<NodeId> vector_form(syntax::NodeId id, Guard guard, Conversion for_list);
  std::optional<NodeId> bound_call(syntax::NodeId id, const functions::Function& function,
                                   Guard guard, bool is_turned);
  std::optional<NodeId> range(syntax::NodeId id, Guard guard, functions::Kind kind, bool is_turned,
                              bool in_list = false);
  NodeId part_call(const functions::Function& part, const Operands& operands);
  std::optional<NodeId> result_range(const syntax::Node& call, functions::Kind kind);
  bool append_cells(Operands& operands, syntax::NodeId id, functions::Kind kind);
  void append_value(Operands& operands, NodeId value, const functions::Parameter& parameter);
  NodeId supplied(functions::Kind kind, syntax::NodeId site);

  // lower_turning.cpp
  struct Turn {
    bool is_worthwhile;
    // Whether a range has several rows and columns, and whether one is not short.
    bool has_table = false;
    bool has_long = false;
  };
  Turn turn_of(std::span<const syntax::NodeId> ranges) const;
  std::optional<NodeId> body_call(syntax::NodeId id, Guard guard);

  // lower_forms.cpp
  struct Form;
  std::optional<NodeId> special_form(const syntax::Node& call, Guard guard, Conversion for_list);
  std::optional<NodeId> branches(const Form& form);
  std::optional<NodeId> unless_failed(const Form& form, BodyId test);
  std::optional<NodeId> position(const Form& form, Direction axis);
  NodeId branch(const Form& form, syntax::NodeId id, Guard guard);
  NodeId within(Guard guard, NodeId condition, bool holds);

  // lower_loops.cpp
  class Loop;
  std::optional<NodeId> fused_loop(syntax::NodeId id, Guard guard);
  // Rows and columns, as the group sees them.
  using Extent = std::pair<int, int>;
  static constexpr Extent single = {1, 1};
  // Of an expression that works element by element on single values and fixed ranges of one shape.
  std::optional<Extent> extent_of(syntax::NodeId written, int depth = 0);
  std::optional<Extent> new_extent(syntax::NodeId id, int depth);

  // lower_products.cpp
  class Product;
  std::optional<NodeId> masked_product(const syntax::Node& call, Guard guard);

  // lower_lookups.cpp
  std::optional<NodeId> indexed(const syntax::Node& call, Guard guard, Conversion for_list);
  std::optional<NodeId> looked_up(const syntax::Node& call, Guard guard, Conversion for_list);
  NodeId number_argument(const syntax::Node& call, int index, Guard guard);
  NodeId own_place(Coordinate first, Direction axis);

  // The node behind any variables, if it means the same when it is lowered in this formula's mode.
  std::optional<syntax::NodeId> definition(syntax::NodeId id) const;
  // Normalised; empty unless the node is a plain reference on one sheet.
  std::optional<Reference> reference_at(syntax::NodeId id) const;

  Graph& graph_;
  int member_;
  const syntax::Ast& ast_;
  Cell first_;
  Direction direction_;
  AstFacts facts_;
  std::map<std::tuple<syntax::NodeId, Guard, Conversion>, NodeId> lowered_;
  std::map<syntax::NodeId, std::optional<Extent>> extents_;
};

}  // namespace filldown::plan
