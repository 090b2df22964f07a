// Former add-in functions do not read an empty argument, as in `F(1,,2)`, as zero.
#pragma once

#include "functions/function.hpp"

namespace filldown::functions {

// The argument stays required, and is `instead` if left empty. The default is outside the domain
// of the functions that use this, so that they give an error.
consteval Parameter not_empty(Parameter parameter, double instead = -1) {
  parameter.fallback = instead;
  parameter.has_fallback = true;
  parameter.empty_is_absent = true;
  return parameter;
}

}  // namespace filldown::functions
