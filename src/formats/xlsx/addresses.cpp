#include "formats/xlsx/addresses.hpp"

#include "workbook/geometry.hpp"

namespace filldown::formats::xlsx {

std::optional<Cell> parse_cell(std::string_view text, std::int32_t sheet) {
  std::int32_t row = 0;
  std::int32_t column = 0;
  for (const char c : text) {
    const int letter = (c | 0x20) - 'a';
    if (c >= '0' && c <= '9') {
      row = row * 10 + (c - '0');
    } else if (letter >= 0 && letter < 26 && row == 0) {
      column = column * 26 + letter + 1;
    } else if (c != '$') {
      return {};
    }
    if (row > max_rows || column > max_columns) return {};
  }
  if (row == 0 || column == 0) return {};
  return Cell{sheet, row - 1, column - 1};
}

std::optional<Area> parse_area(std::string_view text, std::int32_t sheet) {
  const std::size_t colon = text.find(':');
  const auto first = parse_cell(text.substr(0, colon), sheet);
  const auto last = colon == text.npos ? first : parse_cell(text.substr(colon + 1), sheet);
  if (!first || !last) return {};
  return workbook::hull(workbook::area_of(*first), workbook::area_of(*last));
}

}  // namespace filldown::formats::xlsx
