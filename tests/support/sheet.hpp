// A small host for tests.
#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "filldown/cells.hpp"

namespace filldown::test {

// "B3" on the first sheet.
Cell at(std::string_view address);

// Cells in dense columns. A column of numbers alone is lent without tags.
class Sheet : public Cells, public TextTable {
 public:
  void set(Cell cell, Value value);
  void set(std::string_view address, double x) { set(at(address), Value::of_number(x)); }
  void set(std::string_view address, Value value) { set(at(address), value); }
  // From `top` down.
  void fill(std::string_view top, const std::vector<double>& numbers);
  void fill(std::string_view top, const std::vector<Value>& values);
  Value intern(std::string_view text);

  // Lends columns in pieces of at most this many rows.
  void set_chunk_rows(int rows) { chunk_rows_ = rows; }
  // Gives chunks and texts versions, which change with each `set` of their column.
  void set_versioned(bool versioned) { versioned_ = versioned; }

  Chunk chunk(Cell cell) const override;
  std::int32_t used_columns(std::int32_t /*sheet*/) const override { return used_columns_; }
  const TextTable* texts() const override { return this; }
  std::uint32_t size() const override { return static_cast<std::uint32_t>(texts_.size()); }
  std::string_view text(std::uint32_t id) const override { return texts_.at(id); }
  Version version() const override { return {versioned_ ? identity_ : 0, 0}; }

 private:
  struct Column {
    std::vector<double> numbers;
    std::vector<Tag> tags;
    std::size_t non_numbers = 0;
    std::uint64_t identity = next_identity();
    std::uint64_t revision = 0;
  };

  static std::uint64_t next_identity();

  std::map<std::pair<int, int>, Column> columns_;
  std::vector<std::string> texts_;
  std::map<std::string, std::uint32_t, std::less<>> ids_;
  std::uint64_t identity_ = next_identity();
  int chunk_rows_ = max_rows;
  int used_columns_ = 0;
  bool versioned_ = false;
};

}  // namespace filldown::test

namespace filldown {
std::ostream& operator<<(std::ostream& out, const Value& value);
}
