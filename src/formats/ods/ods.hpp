// OpenDocument spreadsheets: packages (.ods) and flat XML (.fods).
#pragma once

#include "formats/budget.hpp"
#include "formats/io/input_file.hpp"
#include "formats/io/zip_reader.hpp"
#include "formats/source_file.hpp"

namespace filldown::formats::ods {

OpenedFile open(ZipReader archive, workbook::Model& model, Budget& budget);
OpenedFile open(InputFile flat_file, workbook::Model& model, Budget& budget);

}  // namespace filldown::formats::ods
