#include "functions/array.hpp"

#include <algorithm>

namespace filldown::kernel {
#include "core/basics.cl"
}

namespace filldown::functions {
namespace {

Array array_of(Value single) {
  ArrayBuilder builder(Extent{}, nullptr);
  builder.set(0, 0, single);
  return std::move(builder).finish();
}

}  // namespace

Array::Array(Value single) : Array(array_of(single)) {}

Array::Array(HeldRange cells) {
  auto held = std::make_shared<const HeldRange>(std::move(cells));
  range_ = held->range();
  owner_ = std::move(held);
}

kernel::Column Array::stored_column(int column) const {
  if (column >= used_columns()) return {};
  const kernel::Column& whole = range_.grid.columns[range_.left + column];
  const int count = std::min(whole.rows - range_.top, used_rows());
  if (count <= 0) return {};
  return {whole.numbers + range_.top, whole.tags != nullptr ? whole.tags + range_.top : nullptr,
          count};
}

Array Array::part(int row, int column, int height, int width) const {
  return {kernel::subrange(range_, row, column, height, width), owner_, rest_};
}

std::optional<Array> Array::filled(Allowance allowance) const {
  if (rest_.tag == Tag::blank || extent().used_size() == size()) return with_rest({});
  if (size() > allowance.cells) return {};
  ArrayBuilder builder({rows(), columns()}, allowance.budget);
  std::fill_n(builder.numbers(), size(), rest_.number);
  std::fill_n(builder.tags(), size(), rest_.tag);
  for (int column = 0; column < used_columns(); ++column) {
    for (int row = 0; row < used_rows(); ++row) builder.set(row, column, at(row, column));
  }
  return std::move(builder).finish();
}

ArrayBuilder::ArrayBuilder(Extent extent, Budget* budget) : extent_(extent) {
  // One block holds the columns, then the numbers, then the tags.
  struct Block {
    Block(std::size_t size, Budget* budget) : charge(budget) {
      charge.add(size);
      bytes = std::make_unique_for_overwrite<std::byte[]>(size);
    }

    Charge charge;
    std::unique_ptr<std::byte[]> bytes;
  };
  const std::size_t column_bytes = extent.used_columns * sizeof(kernel::Column);
  const std::size_t number_bytes = extent.used_size() * sizeof(double);
  const std::size_t size = column_bytes + number_bytes + extent.used_size() * sizeof(Tag);
  // Small arrays come and go, and threads would contend for the count.
  constexpr std::size_t least_counted = 4096;
  auto block = std::make_shared<const Block>(size, size < least_counted ? nullptr : budget);
  std::byte* const bytes = block->bytes.get();
  memory_ = std::move(block);
  columns_ = reinterpret_cast<kernel::Column*>(bytes);
  numbers_ = reinterpret_cast<double*>(bytes + column_bytes);
  tags_ = reinterpret_cast<Tag*>(bytes + column_bytes + number_bytes);
}

Array ArrayBuilder::finish(Value rest) && {
  const auto [rows, columns, used_rows, used_columns] = extent_;
  for (std::int64_t column = 0; column < used_columns; ++column) {
    columns_[column] = {numbers_ + column * used_rows, tags_ + column * used_rows, used_rows};
  }
  return {{{columns_}, 0, 0, rows, columns, used_rows, used_columns}, std::move(memory_), rest};
}

void Broadcast::add(const Extent& array) {
  if (array.rows > 1) least_rows_ = std::min(least_rows_, array.rows);
  if (array.columns > 1) least_columns_ = std::min(least_columns_, array.columns);
  if (is_empty_) largest_ = array;
  is_empty_ = false;
  rows_differ_ |= array.rows != largest_.rows;
  columns_differ_ |= array.columns != largest_.columns;
  largest_ = {std::max(largest_.rows, array.rows), std::max(largest_.columns, array.columns),
              std::max(largest_.used_rows, array.used_rows),
              std::max(largest_.used_columns, array.used_columns)};
}

Extent Broadcast::extent() const {
  Extent result = largest_;
  const bool has_edge = least_rows_ < result.rows || least_columns_ < result.columns;
  if (has_edge || rows_differ_) result.used_rows = result.rows;
  if (has_edge || columns_differ_) result.used_columns = result.columns;
  return result;
}

}  // namespace filldown::functions
