// A workbook's formulas as groups.
#pragma once

#include <cstdint>
#include <vector>

#include "filldown/engine.hpp"
#include "filldown/workbook.hpp"
#include "workbook/compiler.hpp"
#include "workbook/contents.hpp"

namespace filldown::workbook {

using NodeId = std::int32_t;

/// A longest group. An array formula that fills more than its anchor is a node of its own.
struct Node {
  /// The cells that hold the formula: part of one column or of one row.
  Area area;
  /// The cells that it gives values to.
  Area filled;
  /// Owned by the compiler.
  const Formula* formula = nullptr;
  Part part = Part::plain;

  bool runs_across() const { return area.columns > 1; }
  bool fills_more() const { return filled != area; }
  /// `span` is a part of `area`.
  Group group(const Area& span) const {
    return {*formula, first_cell(span), span.rows * span.columns,
            runs_across() ? Direction::across : Direction::down};
  }
  /// The cells that `span`, a part of `area`, gives values to.
  const Area& filled_by(const Area& span) const { return fills_more() ? filled : span; }
};

/// The rows of one column that a node fills.
struct Occupant {
  std::int32_t row = 0;
  std::int32_t rows = 0;
  NodeId node = 0;

  std::int32_t end() const { return row + rows; }
};

struct Layout {
  std::vector<Node> nodes;
  /// Sorted by row.
  ByColumn<std::vector<Occupant>> occupants;
  /// The formulas that have no node.
  std::vector<Warning> warnings;

  /// The node that fills a cell, or null.
  const Node* find(Cell cell) const;
};

Layout find_groups(Contents& contents, const Engine& engine, Compiler& compiler);

/// Calls `visit(const Reference&, Area)` with the cells that each reference of `formula` names from
/// any cell of `span`, sheet by sheet.
template <class Visit>
void for_each_read(const Formula& formula, const Area& span, Visit visit) {
  for (const Reference& reference : formula.references()) {
    const auto own_or = [&](std::int32_t sheet) {
      return sheet == Reference::own_sheet ? span.sheet : sheet;
    };
    const auto corner = [&](Coordinate row, Coordinate column) {
      return Area{0, row.from(span.row), column.from(span.column), row.relative ? span.rows : 1,
                  column.relative ? span.columns : 1};
    };
    Area area = intersection(
        hull(corner(reference.top, reference.left), corner(reference.bottom, reference.right)),
        whole_sheet(0));
    if (is_empty(area)) continue;
    const std::int32_t first = own_or(reference.sheet);
    const std::int32_t last = own_or(reference.last_sheet);
    for (area.sheet = std::min(first, last); area.sheet <= std::max(first, last); ++area.sheet) {
      visit(reference, area);
    }
  }
}

}  // namespace filldown::workbook
