#include "support/sheet.hpp"

#include <algorithm>
#include <atomic>
#include <ostream>

namespace filldown::test {

Cell at(std::string_view address) {
  int column = 0;
  int row = 0;
  for (const char c : address) {
    if (c >= 'A') {
      column = column * 26 + (c - 'A' + 1);
    } else {
      row = row * 10 + (c - '0');
    }
  }
  return {0, row - 1, column - 1};
}

std::uint64_t Sheet::next_identity() {
  // The low bits are left for the number of a chunk.
  static std::atomic<std::uint64_t> count = 0;
  return ++count << 20;
}

void Sheet::set(Cell cell, Value value) {
  Column& column = columns_[{cell.sheet, cell.column}];
  const auto row = static_cast<std::size_t>(cell.row);
  if (row >= column.numbers.size()) {
    column.non_numbers += row + 1 - column.numbers.size();
    column.numbers.resize(row + 1);
    column.tags.resize(row + 1, Tag::blank);
  }
  if (column.tags[row] != Tag::number) --column.non_numbers;
  if (value.tag != Tag::number) ++column.non_numbers;
  column.numbers[row] = value.number;
  column.tags[row] = value.tag;
  ++column.revision;
  used_columns_ = std::max(used_columns_, cell.column + 1);
}

void Sheet::fill(std::string_view top, const std::vector<double>& numbers) {
  for (Cell cell = at(top); const double x : numbers) {
    set(cell, Value::of_number(x));
    ++cell.row;
  }
}

void Sheet::fill(std::string_view top, const std::vector<Value>& values) {
  for (Cell cell = at(top); const Value value : values) {
    set(cell, value);
    ++cell.row;
  }
}

Value Sheet::intern(std::string_view text) {
  const auto [entry, added] = ids_.try_emplace(std::string(text), size());
  if (added) texts_.emplace_back(text);
  return Value::of_text(entry->second);
}

Chunk Sheet::chunk(Cell cell) const {
  const auto found = columns_.find({cell.sheet, cell.column});
  if (found == columns_.end()) return {};
  const Column& column = found->second;
  const int rows = static_cast<int>(column.numbers.size());
  if (cell.row >= rows) return {};
  const int index = cell.row / chunk_rows_;
  const int first = index * chunk_rows_;
  return {first, std::min(chunk_rows_, rows - first), column.numbers.data() + first,
          column.non_numbers > 0 ? column.tags.data() + first : nullptr,
          versioned_ ? Version{column.identity + index, column.revision} : Version{}};
}

}  // namespace filldown::test

namespace filldown {

std::ostream& operator<<(std::ostream& out, const Value& value) {
  switch (value.tag) {
    case Tag::blank: return out << "blank";
    case Tag::boolean: return out << (value.number != 0 ? "TRUE" : "FALSE");
    case Tag::text: return out << "text " << value.text_id();
    case Tag::error: return out << to_string(value.error());
    default: out.precision(17); return out << value.number;
  }
}

}  // namespace filldown
