// Sets of cells.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "workbook/by_column.hpp"
#include "workbook/geometry.hpp"

namespace filldown::workbook {

/// A bit for each cell, in pages that exist only where there are members. Areas must lie within
/// the bounds of a sheet.
class CellSet {
 public:
  void insert(const Area& area);
  void erase(const Area& area);

  /// The topmost member in the leftmost column of `area` that has any.
  std::optional<Cell> first_in(const Area& area) const;
  bool overlaps(const Area& area) const { return first_in(area).has_value(); }
  bool contains(Cell cell) const { return overlaps(area_of(cell)); }
  bool covers(const Area& area) const;

  /// Calls `visit(Area)` for each vertical run of members in `area`, while it returns true.
  /// `visit` may insert cells.
  template <class Visit>
  void for_each_run(const Area& area, Visit visit) const {
    const std::int32_t end = end_row(area);
    for (std::int32_t column = area.column; column < columns_.end_of(area); ++column) {
      for (Cell from{area.sheet, area.row, column};;) {
        from.row = next_row(from, end, true);
        if (from.row == end) break;
        const std::int32_t stop = next_row(from, end, false);
        if (!visit(Area{area.sheet, from.row, column, stop - from.row, 1})) return;
        from.row = stop;
      }
    }
  }

 private:
  static constexpr std::int32_t page_rows = 4096;
  struct Page {
    std::array<std::uint64_t, page_rows / 64> words = {};
    /// A bit for each word that has any member, and for each that has nothing else.
    std::uint64_t occupied = 0;
    std::uint64_t full = 0;

    /// As `next_row`, counting from the page's first row; `page_rows` if there is none.
    std::int32_t next(std::int32_t row, bool member) const;
  };
  using Pages = std::vector<std::unique_ptr<Page>>;

  static void assign(Pages& pages, std::int32_t row, std::int32_t end, bool member);
  /// The first row from `from` down that is, or is not, a member; `end` if none is above `end`.
  std::int32_t next_row(Cell from, std::int32_t end, bool member) const;

  ByColumn<Pages> columns_;
};

}  // namespace filldown::workbook
