#pragma once

#include <string>

#include "formats/ods/layout.hpp"
#include "workbook/model.hpp"

namespace filldown::formats::ods {

/// Writes single cells as the model has them now. Their styles, comments and shapes stay.
class CellWriter {
 public:
  /// Borrows all three.
  CellWriter(const workbook::Model& model, const Prefixes& prefixes, std::string& out);

  /// `layout` is the cell's place in `row`, the text of its row.
  void write(Cell cell, const CellLayout& layout, std::string_view row);

 private:
  void attribute(std::string_view name, std::string_view value);
  void write_formula(Cell cell, bool is_new);
  /// Returns what the cell shows.
  std::string write_value(Value value, const char* number_type);
  void write_paragraphs(std::string_view text);

  const workbook::Model& model_;
  const Prefixes& prefixes_;
  std::string& out_;
  // Qualified names of attributes.
  const std::string type_, own_type_, value_, boolean_, string_, formula_, rows_spanned_,
      columns_spanned_;
};

}  // namespace filldown::formats::ods
