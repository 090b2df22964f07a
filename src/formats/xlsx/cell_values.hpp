// The values of cells, as sheets and the caches of links spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "filldown/dialect.hpp"
#include "filldown/value.hpp"

namespace filldown::formats::xlsx {

enum class CellType : std::uint8_t { number, shared_string, string, boolean, error, date };

/// From a cell's `t` attribute.
CellType cell_type(std::string_view name);

/// For a type that is no string. Empty if the text does not fit it.
std::optional<Value> plain_value(CellType type, std::string_view text, Dialect::Epoch epoch);

}  // namespace filldown::formats::xlsx
