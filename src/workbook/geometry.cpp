#include "workbook/geometry.hpp"

namespace filldown::workbook {

std::string column_name(std::int32_t column) {
  std::string name;
  for (std::int32_t rest = column + 1; rest > 0; rest = (rest - 1) / 26) {
    name += static_cast<char>('A' + (rest - 1) % 26);
  }
  std::ranges::reverse(name);
  return name;
}

std::string cell_address(Cell cell) {
  return column_name(cell.column) + std::to_string(cell.row + 1);
}

std::string area_address(const Area& area) {
  const Cell first = first_cell(area);
  const Cell last{area.sheet, end_row(area) - 1, end_column(area) - 1};
  return first == last ? cell_address(first) : cell_address(first) + ':' + cell_address(last);
}

}  // namespace filldown::workbook
