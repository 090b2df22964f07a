// Which cells a formula may read, as far as its tree tells.
#pragma once

#include <span>

#include "syntax/ast.hpp"

namespace filldown::syntax {

// Sets `Ast::precedents`, and settles how each call gets its result range. A formula that may read
// cells for which there are no useful bounds becomes volatile. `order` lists every node after its
// children and its definition.
void find_precedents(Ast& ast, std::span<const NodeId> order, Cell own);

}  // namespace filldown::syntax
