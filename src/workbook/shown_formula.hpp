#pragma once

#include <string>
#include <string_view>

#include "filldown/tokens.hpp"

namespace filldown::workbook {

/// A formula as a program shows it in English, from the text that its file holds.
std::string shown_formula(std::string_view saved, Notation notation);

}  // namespace filldown::workbook
