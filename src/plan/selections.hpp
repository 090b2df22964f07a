// When INDEX and XLOOKUP, which may give ranges and arrays, are sure to select one value.
#pragma once

#include "syntax/ast.hpp"

namespace filldown::plan {

// For a call of either. The other arguments must be single values too.
bool selects_one_value(const syntax::Ast& ast, const syntax::Node& call);

}  // namespace filldown::plan
