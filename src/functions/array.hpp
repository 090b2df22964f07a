// Rectangles of values: the cells of a reference, or what a formula computed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "base/budget.hpp"
#include "base/columns.hpp"

namespace filldown::functions {

// The size of an array, and of the part at its top left that is stored.
struct Extent {
  int rows = 1;
  int columns = 1;
  int used_rows = rows;
  int used_columns = columns;

  std::int64_t size() const { return std::int64_t{rows} * columns; }
  std::int64_t used_size() const { return std::int64_t{used_rows} * used_columns; }
};

// What a new array may take.
struct Allowance {
  std::int64_t cells;
  // It must outlive the array. Null counts nothing.
  Budget* budget = nullptr;
};

// Immutable, never empty, and cheap to copy. All cells past the used rows and columns hold one
// value, `rest`, so that `A:A="x"` costs only the rows that have data.
class Array {
 public:
  explicit Array(Value single);
  explicit Array(HeldRange cells);
  Array(kernel::Range range, std::shared_ptr<const void> owner, Value rest = {})
      : range_(range), owner_(std::move(owner)), rest_(rest) {}

  int rows() const { return range_.rows; }
  int columns() const { return range_.columns; }
  int used_rows() const { return range_.used_rows; }
  int used_columns() const { return range_.used_columns; }
  Extent extent() const { return {rows(), columns(), used_rows(), used_columns()}; }
  std::int64_t size() const { return extent().size(); }
  Value rest() const { return rest_; }

  // Both count from 0.
  Value at(int row, int column) const {
    if (row >= used_rows() || column >= used_columns()) return rest_;
    const kernel::Value x = kernel::grid_cell(range_.grid, range_.top + row, range_.left + column);
    return x.tag == kernel::BLANK ? Value{} : Value{x.number, static_cast<Tag>(x.tag)};
  }
  // Row by row.
  Value operator[](std::int64_t index) const {
    return at(static_cast<int>(index / columns()), static_cast<int>(index % columns()));
  }
  // As part of a larger array: a single row or column repeats, and past an edge lies #N/A.
  Value stretched(int row, int column) const {
    if (rows() == 1) row = 0;
    if (columns() == 1) column = 0;
    return row < rows() && column < columns() ? at(row, column) : Value::of_error(Error::na);
  }
  // Calls `visit(Value)` on the used cells, row by row.
  template <class Visit>
  void for_each_used(Visit visit) const {
    for (int row = 0; row < used_rows(); ++row) {
      for (int column = 0; column < used_columns(); ++column) visit(at(row, column));
    }
  }

  // The cells at the top of a column that lie in memory: at most the used rows, and maybe none.
  kernel::Column stored_column(int column) const;
  // Shares the cells. The part must lie within the array.
  Array part(int row, int column, int height, int width) const;
  Array with_rest(Value rest) const { return {range_, owner_, rest}; }
  // The same values with a blank `rest`; nothing if they are too many to store.
  std::optional<Array> filled(Allowance allowance) const;
  // For the bodies in kernels/, which take `rest` to be blank. Valid while a copy of this lives.
  const kernel::Range& range() const { return range_; }

 private:
  kernel::Range range_;
  std::shared_ptr<const void> owner_;
  Value rest_;
};

// An array in the making. Every used cell must be set before `finish`.
class ArrayBuilder {
 public:
  // The used size must not pass `Limits::array_cells`.
  ArrayBuilder(Extent extent, Budget* budget);

  void set(int row, int column, Value value) {
    const std::int64_t index = std::int64_t{column} * extent_.used_rows + row;
    numbers_[index] = value.number;
    tags_[index] = value.tag;
  }
  // Sets every used cell to `element(row, column)`, row by row.
  template <class Element>
  void set_all(Element element) {
    for (int row = 0; row < extent_.used_rows; ++row) {
      for (int column = 0; column < extent_.used_columns; ++column) {
        set(row, column, element(row, column));
      }
    }
  }
  // The used cells, column by column.
  double* numbers() { return numbers_; }
  Tag* tags() { return tags_; }

  Array finish(Value rest = {}) &&;

 private:
  Extent extent_;
  std::shared_ptr<const void> memory_;
  kernel::Column* columns_;
  double* numbers_;
  Tag* tags_;
};

// Finds the extent of a function mapped over arrays. Past its used part, each gives its `rest`.
class Broadcast {
 public:
  void add(const Extent& array);
  bool is_empty() const { return is_empty_; }
  Extent extent() const;

 private:
  Extent largest_;
  bool is_empty_ = true;
  bool rows_differ_ = false;
  bool columns_differ_ = false;
  // The least size above 1: an array that is short of the largest ends in #N/A.
  int least_rows_ = INT32_MAX;
  int least_columns_ = INT32_MAX;
};

}  // namespace filldown::functions
