// Calls that read other cells than their third argument, the *result range*, names. SUMIF and
// AVERAGEIF take its top left cell, and the shape of the cells that they search. LOOKUP reads on
// past its end, as far as the cells of its keys go.
#pragma once

#include <optional>

#include "syntax/ast.hpp"

namespace filldown::syntax {

// Which argument sets the size of the result range. Empty if the node is no such call.
std::optional<int> searched_argument(const Node& node);
// Whether such a call is LOOKUP.
bool looks_up(const Node& call);

// The cells that such a call reads in place of `results`.
Area resized(const Node& call, const Area& searched, const Area& results);

// Rewrites the result range as those cells. False unless both ranges are plain, and one reference
// does for every cell of the group.
bool resize_in_tree(Ast& ast, const Node& call, Cell own);

}  // namespace filldown::syntax
