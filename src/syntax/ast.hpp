// A formula as a tree, with names, tables and variables resolved.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "filldown/dialect.hpp"
#include "filldown/tokens.hpp"

namespace filldown {
struct CompileOptions;
}
namespace filldown::functions {
struct Function;
class Registry;
class UserFunctions;
}  // namespace filldown::functions

namespace filldown::syntax {

using NodeId = std::int32_t;

enum class NodeKind : std::uint8_t {
  constant,   // `value`: a number, a boolean or an error.
  text,       // `Ast::texts[index]`.
  missing,    // An empty argument.
  array,      // The children are constants and texts, row by row; `index` is the width.
  reference,  // `Ast::references[index]`.
  call,       // `function`, on the children. Operators are calls; parentheses and unary + are gone.
  // A use of a LET variable or a defined name, whose definition is node `index`, and which has no
  // children. LET itself is gone: it leaves its last argument. A definition is calculated at most
  // once per cell and lambda call; it may be a later node, or reach this one, as in recursion.
  variable,
  // The children are its `parameter` nodes, then its body. `index` is 1 if it was written as the
  // bare name of a function, which the body then calls.
  lambda,
  // The declaration of a lambda's parameter; a use is a `variable` defined by it. `index` is 1 if
  // the parameter is optional.
  parameter,
  apply,  // Calls the first child on the others.
};

struct Node {
  NodeKind kind = NodeKind::missing;
  // For a variable: whether its definition is calculated as in an array formula, as a name's is.
  bool as_array = false;
  // For a call: whether the evaluator has to resize its result range. See result_ranges.hpp.
  bool resizes = false;
  std::int32_t index = 0;
  std::int32_t first_child = 0;
  std::int32_t child_count = 0;
  Value value = {};
  const functions::Function* function = nullptr;
};

// How a variable or a parameter was spelt.
struct Label {
  NodeId node = 0;
  std::string name;
};

// Children come before their parents in `nodes`.
struct Ast {
  std::vector<Node> nodes;
  std::vector<NodeId> child_ids;
  std::vector<std::string> texts;
  std::vector<Reference> references;
  std::vector<Label> labels;  // In the order of their nodes.
  // Of the sheets that `references` name, as far as the host knows them.
  std::map<std::int32_t, std::string> sheet_names;
  NodeId root = 0;

  const functions::Registry* registry = nullptr;
  // Keeps alive the rows of the user functions that it calls.
  std::vector<std::shared_ptr<const functions::Function>> user_functions;
  Dialect dialect;
  Limits limits;
  bool is_array_formula = false;
  bool is_volatile = false;
  // The references whose cells may be read: see Formula::references.
  std::vector<Reference> precedents;

  const Node& operator[](NodeId id) const { return nodes[static_cast<std::size_t>(id)]; }
  std::span<const NodeId> children(const Node& node) const {
    return std::span(child_ids).subspan(static_cast<std::size_t>(node.first_child),
                                        static_cast<std::size_t>(node.child_count));
  }
};

// Checks a token array and builds its tree. Where the dialect snaps a sum to zero, + and - become
// the helpers `add_snapped` and `subtract_snapped`.
Expected<Ast> build_ast(std::span<const Token> tokens, const CompileOptions& options,
                        const functions::Registry& registry,
                        const functions::UserFunctions* user_functions = nullptr);

// The function that a lambda stands for, as in `BYROW(A1:B9,SUM)`. Null for any other lambda.
inline const functions::Function* bare_function(const Ast& ast, NodeId lambda) {
  return ast[lambda].index == 1 ? ast[ast.children(ast[lambda]).back()].function : nullptr;
}

inline int required_arguments(const Ast& ast, NodeId lambda) {
  int count = 0;
  for (const NodeId child : ast.children(ast[lambda])) {
    count += ast[child].kind == NodeKind::parameter && ast[child].index == 0 ? 1 : 0;
  }
  return count;
}

// A subtree as A1 text, as the cell `own` would show it. For explanations only: variables appear
// by name, without their definitions.
std::string to_text(const Ast& ast, NodeId node, Cell own);
// Cells that the tree reads. The sheet of `own` is not named.
std::string to_text(const Ast& ast, Reference reference, Cell own);
// With sheets by number.
std::string to_text(const Reference& reference, Cell own);

}  // namespace filldown::syntax
