// The rows of a CSV file, as they arrive.
#pragma once

#include <csv.h>

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "filldown/diagnostic.hpp"

namespace filldown::cli {

/// Consecutive rows, less those that are empty.
class CsvRows {
 public:
  std::size_t size() const { return rows_.size(); }
  /// From 1, as a spreadsheet would number it.
  std::uint64_t number(std::size_t row) const { return rows_[row].number; }
  std::size_t width(std::size_t row) const { return rows_[row].end - rows_[row].first; }
  std::string_view field(std::size_t row, std::size_t column) const {
    const std::uint32_t* const start = &starts_[rows_[row].first + column];
    return {bytes_.data() + start[0], start[1] - start[0]};
  }

 private:
  friend class CsvReader;

  struct Row {
    std::uint64_t number;
    /// Of its fields.
    std::uint32_t first;
    std::uint32_t end;
  };

  /// The fields end to end, and where each one starts.
  std::string bytes_;
  std::vector<std::uint32_t> starts_ = {0};
  std::vector<Row> rows_;
};

/// Reads UTF-8, with or without a byte-order mark. The first row tells whether commas, semicolons,
/// tabs or bars separate the fields. Spaces around a field are dropped, unless they are quoted.
class CsvReader {
 public:
  /// Borrows the stream for life.
  explicit CsvReader(std::istream& stream);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader();

  /// About a megabyte of rows; none at the end.
  Expected<CsvRows> next();
  /// Known after the first row.
  char separator() const { return static_cast<char>(parser_.delim_char); }

 private:
  std::optional<Diagnostic> read_block();
  /// Returns the text from the first row on.
  std::string_view choose_separator(std::string_view start);
  static void end_field(void* bytes, std::size_t size, void* reader);
  static void end_row(int ending, void* reader);

  std::istream& stream_;
  csv_parser parser_ = {};
  std::string block_;
  /// After its rows come the fields of the row that is being read, from `first_field_`.
  CsvRows rows_;
  std::uint32_t first_field_ = 0;
  std::uint64_t row_number_ = 1;
  std::size_t row_bytes_ = 0;
  int last_ending_ = 0;
  bool has_ended_ = false;
};

/// Such as `row 7: ...`.
Diagnostic fault_in_row(std::uint64_t number, std::string_view message);

}  // namespace filldown::cli
