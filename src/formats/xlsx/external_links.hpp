// The values that a workbook caches of other workbooks (ECMA-376 part 1, 18.14).
#pragma once

#include <string>
#include <vector>

#include "formats/budget.hpp"
#include "formats/xlsx/package.hpp"
#include "workbook/model.hpp"

namespace filldown::formats::xlsx {

/// `ids` pick the links from `relationships`, which are those of the workbook's part.
[[nodiscard]] Failure read_external_links(const ZipReader& archive,
                                          const std::vector<std::string>& ids,
                                          const std::vector<Relationship>& relationships,
                                          workbook::Model& model, Budget& budget);

}  // namespace filldown::formats::xlsx
