// Cell values, to and from Ixion.
#pragma once

#include <ixion/formula_result.hpp>
#include <ixion/model_context.hpp>

#include "filldown/columns.hpp"
#include "filldown/engine.hpp"

namespace filldown::ixion_host {

/// A formula cell that has no result is #REF!, as it is to Ixion.
Value read(const ixion::model_context& model, Cell cell, InternedTexts& texts);

/// Ixion's results have no booleans, so those become 0 and 1.
ixion::formula_result result_of(const Results& results, std::size_t index, const TextTable& texts);

}  // namespace filldown::ixion_host
