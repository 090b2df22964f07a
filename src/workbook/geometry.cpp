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

}  // namespace filldown::workbook
