#pragma once

#include <cstdint>
#include <string>

#include "formats/io/failure.hpp"
#include "workbook/model.hpp"

namespace filldown::formats {

void append_csv_field(std::string& out, const CellValue& value, const CellFormat& format,
                      Dialect::Epoch epoch);

/// Writes the values of a sheet as RFC 4180 has it, in UTF-8. Does not commit the file.
[[nodiscard]] Failure write_csv(const workbook::Model& model, std::int32_t sheet, FileWriter& file);

}  // namespace filldown::formats
