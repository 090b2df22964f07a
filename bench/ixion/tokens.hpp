#pragma once

#include <ixion/model_context.hpp>
#include <optional>

#include "filldown/tokens.hpp"

namespace filldown::ixion_host {

/// Ixion's infix tokens in reverse Polish order, for cells on `sheet`. Empty for a malformed
/// formula, and for one with names or tables.
std::optional<Tokens> convert(const ixion::formula_tokens_t& infix,
                              const ixion::model_context& model, ixion::sheet_t sheet);

}  // namespace filldown::ixion_host
