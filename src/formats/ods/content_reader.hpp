#pragma once

#include <string>

#include "formats/budget.hpp"
#include "formats/io/byte_source.hpp"
#include "formats/io/failure.hpp"
#include "formats/ods/styles.hpp"
#include "workbook/model.hpp"

namespace filldown::formats::ods {

/// Loads a package's content.xml, or a flat file. `part` names it in messages. `styles` has those
/// of styles.xml, if there is one.
[[nodiscard]] Failure read_content(ByteSource& source, const std::string& part, Styles& styles,
                                   workbook::Model& model, Budget& budget);

}  // namespace filldown::formats::ods
