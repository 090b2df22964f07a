// Cell addresses as attributes spell them.
#pragma once

#include <optional>
#include <string_view>

#include "filldown/value.hpp"

namespace filldown::formats::xlsx {

/// From `B2`. Empty for a cell beyond the sheet.
std::optional<Cell> parse_cell(std::string_view text, std::int32_t sheet);
/// From `B2` or `B2:C9`.
std::optional<Area> parse_area(std::string_view text, std::int32_t sheet);

}  // namespace filldown::formats::xlsx
