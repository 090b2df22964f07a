// Taking the numbers out of a range, as the order statistics see them.
#pragma once

#include <cstdint>
#include <vector>

#include "base/kernel.hpp"

namespace filldown::index {

struct RowError {
  int row;
  kernel::Code code;
};

struct RangeNumbers {
  std::uint32_t count = 0;
  // The first of each row that has any.
  std::vector<RowError> errors;
};

// Writes them row by row to `numbers`, which has room for all used cells. If `row_ends` is not
// null, it gets for each used row how many numbers there are up to its end.
RangeNumbers copy_numbers(kernel::Env env, const kernel::Range& range, double* numbers,
                          std::uint32_t* row_ends);

inline std::size_t used_cells(const kernel::Range& range) {
  return static_cast<std::size_t>(range.used_rows) * range.used_columns;
}

}  // namespace filldown::index
