// Formula text that does not depend on its cell.
//
// Parsing a million formulas to find that they are ten would take most of the time of loading.
// The relative form is the text with each relative row and column replaced by its distance from the
// cell, so a filled range has one form, and only that is parsed.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "filldown/tokens.hpp"

namespace filldown::workbook {

/// Appends the relative form of `text`, which has these moving parts, to `form`.
void append_relative_form(std::string_view text, std::span<const MovingPart> parts,
                          std::string& form);

/// Whether `form` is the relative form of `text` in `cell`. It is much quicker than making that.
bool is_form_of(std::string_view form, std::string_view text, Cell cell);

/// The text that a relative form has in `cell`.
std::string text_at(std::string_view form, Cell cell);

}  // namespace filldown::workbook
