// Errors newer than the format, such as #SPILL!. Excel saves #VALUE! in the cell, and the true
// error as a "rich value" that the cell's `vm` attribute leads to.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "filldown/value.hpp"
#include "formats/xlsx/package.hpp"

namespace filldown::formats::xlsx {

/// By the value of `vm`.
using RichErrors = std::map<std::int64_t, Error>;

/// `relationships` are those of the workbook's part.
Expected<RichErrors> read_rich_errors(const ZipReader& archive,
                                      const std::vector<Relationship>& relationships);

}  // namespace filldown::formats::xlsx
