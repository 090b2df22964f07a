#include "index/range_numbers.hpp"

namespace filldown::kernel {
#include "core/basics.cl"
}

namespace filldown::index {

RangeNumbers copy_numbers(kernel::Env env, const kernel::Range& range, double* numbers,
                          std::uint32_t* row_ends) {
  const kernel::Range cells = range;
  std::vector<RowError> errors;
  std::uint32_t count = 0;
  for (int row = 0; row < cells.used_rows; ++row) {
    for (int column = 0; column < cells.used_columns; ++column) {
      const kernel::Value x = kernel::cell(cells, row, column);
      numbers[count] = x.number;
      count += kernel::is_numeric(env, x) ? 1 : 0;
      if (x.tag == kernel::ERROR && (errors.empty() || errors.back().row != row)) {
        errors.push_back({row, kernel::error_in(x)});
      }
    }
    if (row_ends != nullptr) row_ends[row] = count;
  }
  return {count, std::move(errors)};
}

}  // namespace filldown::index
