#pragma once

#include "filldown/value.hpp"
#include "formats/io/xml_reader.hpp"

namespace filldown::formats::ods {

struct LinkedSheet {
  std::string_view url;
  std::string_view sheet;
};

/// LibreOffice keeps the cells that it read from other files in tables with names such as
/// `'file:///rates.ods'#Sheet1`. Empty for the name of an ordinary sheet.
std::optional<LinkedSheet> linked_sheet_in(std::string_view table_name);

/// Finds the sheets, rows and cells of a document, and counts their repeats.
class TableWalker : public XmlReader {
 protected:
  virtual void start_sheet(const XmlElement& element) = 0;
  virtual void start_row(const XmlElement& element) = 0;
  virtual void end_row() {}
  virtual void start_cell(const XmlElement& element) = 0;
  virtual void end_cell() = 0;
  /// A paragraph of the cell itself, as opposed to one of its comment.
  virtual void start_paragraph() = 0;
  virtual void end_paragraph() = 0;
  /// Any other element.
  virtual void start_other(const XmlElement& element) = 0;
  virtual void end_other() {}

  /// The cells that the open row and cell stand for. They may lie a little past the sheet.
  const Area& here() const { return here_; }
  bool in_sheet() const { return sheet_depth_ != 0; }
  /// Whether the open table is such a cache. It is walked as a sheet is, but not counted as one.
  bool in_link_cache() const { return in_link_cache_; }
  bool in_row() const { return row_depth_ != 0; }
  bool has_spreadsheet() const { return spreadsheet_depth_ != 0; }

 private:
  void start_element(const XmlElement& element) final;
  void end_element(const XmlName& name) final;

  bool in_link_cache_ = false;
  Area here_ = {.sheet = -1};
  // Of the open elements; 0 if there is none.
  std::size_t spreadsheet_depth_ = 0;
  std::size_t sheet_depth_ = 0;
  std::size_t row_parent_depth_ = 0;
  std::size_t row_depth_ = 0;
  std::size_t cell_depth_ = 0;
};

/// An attribute that counts something, held between 1 and `most`.
std::int32_t count_in(const XmlElement& element, std::string_view attribute, std::int32_t most);

}  // namespace filldown::formats::ods
