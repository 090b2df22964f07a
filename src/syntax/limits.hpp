// The largest formulas that are accepted. Anything larger is refused with Cause::limit.
//
// Excel allows 8,192 characters, which a file may lengthen with prefixes and UTF-8.
#pragma once

#include <cstddef>

namespace filldown::syntax {

inline constexpr std::size_t max_formula_bytes = std::size_t{128} * 1024;
// Of a formula together with the definitions of the names that it uses.
inline constexpr std::size_t max_tokens = std::size_t{256} * 1024;
// Of the tree, and also of any path through variables that enters no lambda. Excel's longest sum
// has 4,096 terms; a recursive walk that spends 400 bytes a level needs under 2 MB of stack.
inline constexpr int max_depth = 4'500;

}  // namespace filldown::syntax
