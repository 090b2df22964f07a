// Variables make a graph of the tree. This checks that it can be calculated.
#pragma once

#include <span>
#include <vector>

#include "syntax/ast.hpp"

namespace filldown::syntax {

// Every node after its operands and its definition; a lambda needs neither until it is called.
// Refuses a cycle, and a path past `Limits::nesting`, at the node's entry in `positions`.
Expected<std::vector<NodeId>> dependency_order(const Ast& ast,
                                               std::span<const std::size_t> positions);

}  // namespace filldown::syntax
