// A shortcut for a body that loops over a range: many rows take each of its cells together, so that
// the loop over rows is the inner one, and vectorises.
#pragma once

#include "functions/shortcut.hpp"

namespace filldown::functions {
namespace {

// The numbers of some rows' lists, in reading order. Rows past the last repeat the first.
struct InStep {
  static constexpr int most_rows = 32;
  static constexpr int most_count = 384;

  double* operator[](int index) { return numbers[index]; }
  const double* operator[](int index) const { return numbers[index]; }

  // False unless the operand has only numbers, and as many in each row.
  bool append(const Lane& lane, int first, int limit) {
    if (lane.window == nullptr) return count < limit && take(lane.numbers, lane.tags, first, 1);
    const auto& [whole, top, end, top_step, end_step] = *lane.window;
    const int last = end + (first + rows - 1) * end_step;
    if (top_step != end_step || last > whole.used_rows || whole.used_columns < whole.columns ||
        kernel::i64{end - top} * whole.columns > limit - count) {
      return false;
    }
    for (int row = top; row < end; ++row) {
      for (int column = 0; column < whole.columns; ++column) {
        const kernel::Column& cells = whole.grid.columns[whole.left + column];
        if (whole.top + last > cells.rows ||
            !take(cells.numbers, cells.tags, whole.top + row + first * top_step, top_step)) {
          return false;
        }
      }
    }
    return true;
  }

  int rows;
  int count;
  double numbers[most_count][most_rows];

 private:
  bool take(const double* from, const Tag* tags, std::ptrdiff_t first, std::ptrdiff_t pace) {
    std::uint8_t seen = 0;
    for (int row = 0; tags != nullptr && row < rows; ++row) {
      seen |= static_cast<std::uint8_t>(tags[first + row * pace]);
    }
    double* const to = numbers[count++];
    for (int row = 0; row < rows; ++row) to[row] = from[first + row * pace];
    for (int row = rows; row < most_rows; ++row) to[row] = to[0];
    return seen == kernel::NUMBER;
  }
};

// Calls `shortcut(numbers, first_row, results)` on pieces of the block, with the numbers of the
// operands from `first` to before `end`. The body runs on the rows that are left `unsure`.
template <auto Body, class Shortcut>
bool run_in_step(const Block& block, int first, int end, const Shortcut& shortcut,
                 int most_count = InStep::most_count) {
  constexpr int least_rows = 8;
  if (block.rows < least_rows) return BodyLoop<Body>::run(block);
  InStep piece;
  for (int start = 0; start < block.rows; start += InStep::most_rows) {
    piece.rows = kernel::clamped(block.rows - start, 0, InStep::most_rows);
    piece.count = 0;
    bool is_plain = true;
    for (int i = first; i < end && is_plain; ++i) {
      is_plain = piece.append(block.operands[i], start, most_count);
    }
    if (is_plain && piece.count > 0) {
      shortcut(piece, start, block.numbers + start);
    } else {
      for (int row = 0; row < piece.rows; ++row) block.numbers[start + row] = unsure;
    }
  }
  return ShortcutLoop<nullptr, Body>::finish(block);
}

}  // namespace
}  // namespace filldown::functions
