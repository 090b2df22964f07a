#include "index/window_scan.hpp"

#include <cstring>

namespace filldown::index {
namespace {

struct CellError {
  int row;
  double code;
};

// In reading order, and only the first of each row.
std::vector<CellError> errors_in(const kernel::Range& range) {
  std::vector<CellError> errors;
  std::vector<bool> is_known;
  for (int column = 0; column < range.used_columns; ++column) {
    const kernel::Column cells = column_of(range, column);
    for (int row = 0; cells.tags != nullptr && row < cells.rows; ++row) {
      const void* found =
          std::memchr(cells.tags + row, static_cast<int>(Tag::error), cells.rows - row);
      if (found == nullptr) break;
      row = static_cast<int>(static_cast<const Tag*>(found) - cells.tags);
      is_known.resize(range.used_rows);
      if (!is_known[row]) errors.push_back({row, cells.numbers[row]});
      is_known[row] = true;
    }
  }
  if (range.used_columns > 1) std::ranges::sort(errors, {}, &CellError::row);
  return errors;
}

}  // namespace

kernel::Column column_of(const kernel::Range& range, int column) {
  const kernel::Column& cells = range.grid.columns[range.left + column];
  const int rows = std::min(cells.rows - range.top, range.used_rows);
  if (rows <= 0) return {};
  return {cells.numbers + range.top, cells.tags != nullptr ? cells.tags + range.top : nullptr,
          rows};
}

bool is_all_numbers(const kernel::Range& range) {
  for (int column = 0; column < range.used_columns; ++column) {
    const kernel::Column cells = column_of(range, column);
    if (cells.rows != range.used_rows) return false;
    if (cells.tags == nullptr) continue;
    // All tags are equal if each equals the next.
    if (cells.tags[0] != Tag::number ||
        std::memcmp(cells.tags, cells.tags + 1, cells.rows - 1) != 0) {
      return false;
    }
  }
  return true;
}

std::optional<PlainCells> as_plain(const kernel::Range& range) {
  if (range.used_columns != 1 || !is_all_numbers(range)) return std::nullopt;
  return PlainCells{column_of(range, 0).numbers, range.used_rows};
}

Part new_column(const Request& request, std::size_t size) {
  return {request.buffers.take<double>(size), size};
}

void mark_errors(const Request& request, Part& column) {
  const int rows = static_cast<int>(column.size);
  const auto mark = [&](int row, double code) {
    if (!column.tags) {
      column.tags = request.buffers.take<Tag>(column.size);
      std::fill_n(column.tags.get(), rows, Tag::number);
    }
    if (column.tags[row] == Tag::error) return;
    column.tags[row] = Tag::error;
    column.numbers[row] = code;
  };
  for (const Operand& operand : request.operands) {
    if (!operand.is_range) {
      for (int row = 0; operand.tags != nullptr && row < rows; ++row) {
        if (const Value value = operand.at(row); value.tag == Tag::error) mark(row, value.number);
      }
      continue;
    }
    const functions::Window& window = operand.window;
    int row = 0;
    for (const CellError& error : errors_in(window.whole)) {
      // This is the first error at or below the top of these rows' windows.
      for (; row < rows && row * window.top_step <= error.row; ++row) {
        if (error.row < window.end + row * window.end_step) mark(row, error.code);
      }
    }
  }
}

}  // namespace filldown::index
