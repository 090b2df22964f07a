// A table with a scenario in each row, and the same table with the results.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "csv_reader.hpp"
#include "filldown/columns.hpp"
#include "filldown/workbook.hpp"

namespace filldown::cli {

struct ValueColumn {
  explicit ValueColumn(std::size_t count) : numbers(count), tags(count) {}

  std::vector<double> numbers;
  std::vector<Tag> tags;
};

/// Some of these rows. Borrowed.
struct Batch {
  const CsvRows& rows;
  std::size_t first = 0;
  std::size_t count = 0;
};

class ScenarioTable {
 public:
  struct Column {
    std::size_t index = 0;
    EntryReader reader;
    Area cell = {};
  };

  /// The first of the rows is the header. Borrows the workbook for life.
  static Expected<ScenarioTable> open(const CsvRows& rows, char separator, const Workbook& book);

  std::span<const std::string> headings() const { return headings_; }
  std::span<const Column> inputs() const { return inputs_; }
  /// Any column for this cell then passes through.
  void drop_input(const Area& cell);

  /// Comes before the others.
  std::optional<Diagnostic> check_widths(const Batch& batch) const;
  Expected<ValueColumn> read(const Batch& batch, const Column& column, InternedTexts& texts) const;
  /// Appends a field of the table as it was, with a comma after it.
  void append_field(std::string& out, std::string_view field) const;

 private:
  ScenarioTable(char separator, const Workbook& book) : separator_(separator), book_(book) {}

  Expected<CellValue> read_field(const Column& column, std::string_view field) const;

  char separator_;
  const Workbook& book_;
  std::vector<std::string> headings_;
  std::vector<Column> inputs_;
};

}  // namespace filldown::cli
