// The small parts that describe a workbook: its list of sheets and its tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/budget.hpp"
#include "formats/io/zip_reader.hpp"
#include "workbook/model.hpp"

namespace filldown::formats::xlsx {

/// The ids of relationships from the workbook's part.
struct PartIds {
  std::vector<std::string> sheets;
  /// Formulas number the other workbooks in this order, from 1.
  std::vector<std::string> links;
};

/// Gives the model its sheets, names and settings.
Expected<PartIds> read_workbook(const ZipReader& archive, const std::string& part,
                                workbook::Model& model, Budget& budget);

/// That of the application which the extended properties name. Windows' if they cannot be read.
Dialect::CodePage read_code_page(const ZipReader& archive, const std::string& part);

/// Adds a table to the model. Returns its area if a filter is at work there.
Expected<std::optional<Area>> read_table(const ZipReader& archive, const std::string& part,
                                         std::int32_t sheet, workbook::Model& model,
                                         Budget& budget);

}  // namespace filldown::formats::xlsx
