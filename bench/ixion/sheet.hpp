// An Ixion model to try the adapter on.
#pragma once

#include <ixion/address.hpp>
#include <ixion/model_context.hpp>
#include <string_view>
#include <vector>

namespace filldown::ixion_host {

/// Gives `rows` cells from `top` down one token store, as a shared formula in a file does. `text`
/// has no `=`. Returns the cells, in order.
std::vector<ixion::abs_range_t> fill_down(ixion::model_context& model, std::string_view text,
                                          const ixion::abs_address_t& top, int rows);

/// Numbers between 1 and 100 in the first columns of the first sheet, the same on every call.
void fill_numbers(ixion::model_context& model, int rows, int columns);

}  // namespace filldown::ixion_host
