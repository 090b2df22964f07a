// Foretells where the general evaluator must read a long range anew for each cell, in spite of its
// memory. For explanations only: criteria that arrive in cells are taken for equalities.
#pragma once

#include "filldown/engine.hpp"
#include "syntax/ast.hpp"

namespace filldown::plan {

// `is_walked` says that the group reads its own cells.
bool scans_for_each_cell(const syntax::Ast& ast, syntax::NodeId node, Cell first,
                         Direction direction, bool is_walked = false);

}  // namespace filldown::plan
