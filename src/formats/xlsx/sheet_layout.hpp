// Where the rows and cells of a worksheet stand in its XML. The reader notes it, so that the writer
// need not parse the sheet again.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "filldown/value.hpp"
#include "formats/io/xml_reader.hpp"
#include "workbook/column_spans.hpp"
#include "workbook/geometry.hpp"

namespace filldown::formats::xlsx {

struct ElementSpan {
  ByteRange start_tag;
  /// Empty, just after the start tag, for an element such as `<row/>`.
  ByteRange end_tag;

  bool is_self_closing() const { return end_tag.size() == 0; }
};

struct RowSpan : ElementSpan {
  std::int32_t row = 0;
  /// How many of the log's cells it holds.
  std::uint32_t cells = 0;
  /// For its new cells, in place of their columns' styles.
  std::optional<std::uint32_t> style = {};
};

struct CellSpan : ElementSpan {
  std::int32_t row = 0;
  std::int32_t column = 0;
  /// The whole `<f>` element; if there is none, the empty range after the start tag.
  ByteRange formula;
  /// Where the last of `<f>`, `<v>` and `<is>` ends.
  std::uint64_t content_end = 0;
  /// For a cell that takes its formula from another: that one's place in `shared_masters`, plus 1.
  std::uint32_t master = 0;
};

/// Cell spans in document order, at about ten bytes each: differences, as variable-length integers.
class CellLog {
 public:
  void append(const CellSpan& cell);

  /// Borrows the log.
  class Cursor {
   public:
    explicit Cursor(const CellLog& log) : log_(log) {}
    /// There must be another cell. The result is valid until the next call.
    const CellSpan& next();

   private:
    const CellLog& log_;
    std::size_t position_ = 0;
    CellSpan cell_;
  };

 private:
  static constexpr std::size_t block_bytes = 1 << 14;

  /// Where an entry starts that follows `end`. No entry runs from one block into the next.
  static std::size_t start_after(std::size_t end);

  std::deque<std::array<std::uint8_t, block_bytes>> blocks_;
  std::size_t size_ = 0;
  std::int32_t last_row_ = 0;
  std::uint64_t last_end_ = 0;
};

struct SheetLayout {
  /// Empty for a sheet that has no cells, such as a chart sheet.
  std::string part;
  bool is_utf8 = true;

  /// The start tag of `<dimension>`, and the area that it gives.
  ByteRange dimension_tag;
  std::optional<Area> dimension;
  workbook::ColumnSpans<std::uint32_t> column_styles;
  /// `<sheetData>`.
  std::optional<ElementSpan> data;
  std::vector<RowSpan> rows;
  /// The reader's two threads write the members on either side of here.
  alignas(64) CellLog cells;

  /// The cell that holds the text of each shared formula.
  std::vector<std::optional<Cell>> shared_masters;
  /// By anchor.
  std::map<Cell, Area, workbook::ReadingOrder> arrays;
};

}  // namespace filldown::formats::xlsx
