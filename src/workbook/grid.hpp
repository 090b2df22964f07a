// Cell values, stored the way the engine reads and writes them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "filldown/cells.hpp"
#include "filldown/engine.hpp"
#include "workbook/by_column.hpp"

namespace filldown::workbook {

/// An identity for a `Version`. It is random, because workbooks may share an engine.
std::uint64_t new_identity();

/// Each column is a list of dense segments. Short gaps are filled with blanks, so a long column is
/// one segment, and a stray cell is one of its own.
///
/// Values as loaded stay available: a column is copied when it first changes.
class Grid {
 public:
  Chunk chunk(Cell cell) const;
  Value value(Cell cell) const;
  Value loaded_value(Cell cell) const;
  std::int32_t column_count(std::int32_t sheet) const { return columns_.column_count(sheet); }

  /// Calls `visit(Cell, Value)`, column by column, for the cells of an area that have room. Those
  /// that do not are blank, and were when they were loaded.
  template <class Visit>
  void for_each_stored(const Area& area, Visit visit) const {
    for (std::int32_t column = area.column; column < columns_.end_of(area); ++column) {
      for (const Segment& segment : columns_.find(area.sheet, column)->segments) {
        const std::int32_t end = std::min(segment.end(), end_row(area));
        for (std::int32_t row = std::max(segment.row, area.row); row < end; ++row) {
          visit(Cell{area.sheet, row, column}, segment.at(row));
        }
      }
    }
  }
  /// The same for the cells of a sheet whose value is not the loaded one.
  template <class Visit>
  void for_each_changed(std::int32_t sheet, Visit visit) const {
    for (std::int32_t column = 0; column < column_count(sheet); ++column) {
      const std::optional<Segments>& loaded = columns_.find(sheet, column)->loaded;
      if (!loaded) continue;
      auto old = loaded->begin();
      for_each_stored({sheet, 0, column, max_rows, 1}, [&](Cell cell, Value value) {
        while (old != loaded->end() && old->end() <= cell.row) ++old;
        const bool had_room = old != loaded->end() && old->row <= cell.row;
        if (value != (had_room ? old->at(cell.row) : Value{})) visit(cell, value);
      });
    }
  }
  /// From A1 to the last row and the last column that have room.
  Area extent(std::int32_t sheet) const;

  void load(Cell cell, Value value);
  /// Makes room for a cell without changing its value.
  void reserve(Cell cell);
  void set(Cell cell, Value value);
  /// Gives the cells of an area the values that they have in another grid.
  void copy(const Grid& from, const Area& area);
  /// For a grid that was copied from another.
  void renew_versions();

  /// Lends the memory of a one-column area for writing. Until `close`, its segment has no version,
  /// and nothing may be set or opened that was not reserved: that could move the memory.
  Results open(const Area& area);
  void close(const Area& area);

 private:
  struct Segment {
    std::int32_t row = 0;
    std::vector<double> numbers = {};
    std::vector<Tag> tags = {};
    Version version = {};
    bool is_open = false;

    std::int32_t end() const { return row + static_cast<std::int32_t>(tags.size()); }
    Value at(std::int32_t at_row) const { return {numbers[at_row - row], tags[at_row - row]}; }
    void extend_to(std::int32_t end_row);
    void put(std::int32_t at_row, Value value);
  };
  using Segments = std::vector<Segment>;
  struct Column {
    Segments segments;
    std::optional<Segments> loaded;
  };

  static Value value_in(const Segments& segments, std::int32_t row);
  Segments& segments_to_change(Cell cell);
  /// The one segment that holds the rows from `row` to before `end`, made if need be.
  Segment& cover(Segments& segments, std::int32_t row, std::int32_t end);

  ByColumn<Column> columns_;
  std::uint64_t last_identity_ = new_identity();
};

/// Calls `visit(Cell, Value)` for each cell of a sheet that is not blank, column by column.
template <class Visit>
void for_each_value(const Grid& grid, std::int32_t sheet, Visit visit) {
  grid.for_each_stored(whole_sheet(sheet), [&](Cell cell, Value value) {
    if (value.tag != Tag::blank) visit(cell, value);
  });
}

}  // namespace filldown::workbook
