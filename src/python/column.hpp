// Whole columns of cell values, and the forms in which Python gets them.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include "filldown/columns.hpp"
#include "values.hpp"

namespace filldown::python {

/// Uninitialised.
std::shared_ptr<void> allocate_bytes(std::size_t bytes);

template <class T>
std::shared_ptr<T[]> allocate(std::size_t count) {
  if (count > SIZE_MAX / sizeof(T)) throw std::bad_alloc();
  return std::static_pointer_cast<T[]>(allocate_bytes(count * sizeof(T)));
}

/// Some rows of a column, to be filled.
struct Rows {
  std::span<double> numbers;
  std::span<Tag> tags;

  void set(std::size_t row, Value value) const {
    numbers[row] = value.number;
    tags[row] = value.tag;
  }
  bool are_numbers() const;
};

struct SharedTexts {
  std::mutex mutex;
  InternedTexts table;
};

/// What a frame's column holds. `mixed` is text in Arrow.
enum class Type : std::uint8_t { number, boolean, text, date, datetime, mixed };

/// Threads may fill different rows at once. The memory is shared with the frames made of it.
struct Column {
  Column(std::size_t its_rows, Epoch its_epoch, std::shared_ptr<SharedTexts> its_texts);

  Rows part(std::size_t first, std::size_t count) const {
    return {{&numbers[first], count}, {&tags[first], count}};
  }
  Value operator[](std::size_t row) const { return {numbers[row], tags[row]}; }

  /// Follows the filling of rows, whose texts are in `table` or `results`.
  void adopt(Rows filled, const TextTable* table, const Results& results = {});
  /// Once all rows are filled, finds the narrowest type that holds them. `kind` tells dates.
  void settle(CellFormat::Kind kind);
  bool has(Tag tag) const { return (seen >> static_cast<int>(tag) & 1) != 0; }

  /// As `type` has the row, if that is a type of text. `digits` may hold the result.
  std::optional<std::string_view> text_at(std::size_t row, std::span<char, 32> digits) const;
  /// Any other type's, with NaN for a null.
  std::shared_ptr<double[]> doubles() const;
  /// In microseconds, with NumPy's NaT for a null.
  std::shared_ptr<std::int64_t[]> moments() const;

  std::size_t rows;
  Epoch epoch;
  std::shared_ptr<SharedTexts> texts;
  std::shared_ptr<double[]> numbers;
  std::shared_ptr<Tag[]> tags;
  /// A bit for each tag.
  unsigned seen = 0;
  /// None if every row is null.
  std::optional<Type> type;
};

void bind_columns(nb::module_& module);
/// Adds `Table`, which lends columns as Arrow.
void bind_arrow_export(nb::module_& module);

}  // namespace filldown::python
