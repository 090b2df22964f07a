// Splitting a criterion into a relation and an operand: see kernels/core/criteria.cl.
#pragma once

#include <optional>
#include <string_view>

#include "base/kernel.hpp"

namespace filldown::functions {

struct Criterion {
  int relation;
  // Text may be scratch text of `env.texts`.
  kernel::Value operand;
};

Criterion split_criterion(kernel::Env env, kernel::Value criterion);

// The relation whose sign is all of the text, as in ">=".
std::optional<int> relation_of_sign(std::string_view text);

// The split of `sign & x`, where the sign is that of `relation`. Most numbers need no text.
Criterion split_joined(kernel::Env env, int relation, kernel::Value x);

}  // namespace filldown::functions
