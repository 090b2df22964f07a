// Formulas in Excel's notation as a file holds them, which is not quite how they are typed.
#pragma once

#include <string>
#include <string_view>

#include "filldown/tokens.hpp"

namespace filldown::formats {

/// Gives newer functions and variables their prefixes, and spells out `@` and `#`. Without that,
/// Excel shows #NAME? or calls the file damaged. What is already so spelt stays as it is.
std::string saved_formula(std::string_view typed, const ParseOptions& options);

}  // namespace filldown::formats
