// Office Open XML workbooks (ECMA-376), transitional and strict: .xlsx and .xlsm.
#pragma once

#include "formats/budget.hpp"
#include "formats/io/zip_reader.hpp"
#include "formats/source_file.hpp"

namespace filldown::formats::xlsx {

/// Fills an empty model.
OpenedFile open(ZipReader archive, workbook::Model& model, Budget& budget);

}  // namespace filldown::formats::xlsx
