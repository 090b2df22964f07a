// Operators and functions that make references, or measure them.
#include <algorithm>
#include <cstdlib>
#include <optional>
#include <vector>

#include "functions/general.hpp"
#include "functions/rows.hpp"

namespace filldown::functions {
namespace {

int bottom_of(const Area& area) { return area.row + area.rows; }
int right_of(const Area& area) { return area.column + area.columns; }

Area between(int sheet, int top, int left, int bottom, int right) {
  return {sheet, top, left, bottom - top, right - left};
}

// Applies an operator to two references; anything else is #VALUE!.
template <Operand (*Combine)(const Areas&, const Areas&)>
Operand of_references(Arguments& args) {
  const Areas* a = args.operand(0).areas();
  const Areas* b = args.operand(1).areas();
  return a != nullptr && b != nullptr ? Combine(*a, *b) : Error::value;
}

Operand bounding(const Areas& a, const Areas& b) {
  Area bound = a.first();
  for (const Areas* side : {&a, &b}) {
    for (const Area& area : side->all()) {
      if (area.sheet != bound.sheet) return Error::value;
      bound = between(
          bound.sheet, std::min(bound.row, area.row), std::min(bound.column, area.column),
          std::max(bottom_of(bound), bottom_of(area)), std::max(right_of(bound), right_of(area)));
    }
  }
  return bound;
}

Operand joined(const Areas& a, const Areas& b) {
  if (a.all().size() + b.all().size() > max_areas) return Error::num;
  std::vector<Area> areas(a.all().begin(), a.all().end());
  areas.insert(areas.end(), b.all().begin(), b.all().end());
  return Areas(std::move(areas), a.is_foreseen() && b.is_foreseen());
}

Operand shared(const Areas& a, const Areas& b) {
  std::vector<Area> areas;
  for (const Area& x : a.all()) {
    for (const Area& y : b.all()) {
      if (x.sheet != y.sheet) return Error::value;
      const Area both =
          between(x.sheet, std::max(x.row, y.row), std::max(x.column, y.column),
                  std::min(bottom_of(x), bottom_of(y)), std::min(right_of(x), right_of(y)));
      if (both.rows > 0 && both.columns > 0) areas.push_back(both);
      if (areas.size() > max_areas) return Error::num;
    }
  }
  if (areas.empty()) return Error::null;
  return Areas(std::move(areas), a.is_foreseen() || b.is_foreseen());
}

Operand range_operator(Arguments& args) { return of_references<bounding>(args); }
Operand union_operator(Arguments& args) { return of_references<joined>(args); }
Operand intersection_operator(Arguments& args) { return of_references<shared>(args); }

Operand implicit_intersection(Arguments& args) {
  const Areas* areas = args.operand(0).areas();
  if (areas == nullptr) return args.value(0);
  const std::optional<Area> cell = args.context().intersect(args.area(0));
  if (!cell) return Error::value;
  return Areas(*cell, areas->is_foreseen());
}

Operand top_left_cell(Arguments& args) {
  const Areas* areas = args.operand(0).areas();
  if (areas == nullptr || !areas->is_single()) return args.operand(0);
  const Area& area = areas->first();
  return Areas({area.sheet, area.row, area.column, 1, 1}, areas->is_foreseen());
}

Operand spill_range(Arguments& args) {
  const Area anchor = args.area(0);
  if (args.failure() || anchor.rows > 1 || anchor.columns > 1) return Error::ref;
  // How far a formula spills is known only once it is calculated.
  if (!args.context().may_read(anchor)) return Error::getting_data;
  const auto area = args.resolver().spill_area({anchor.sheet, anchor.row, anchor.column});
  if (!area) return Error::ref;
  return *area;
}

Area area_or_own(Arguments& args) {
  const Cell own = args.context().own;
  return args.has(0) ? args.area(0) : Area{own.sheet, own.row, own.column, 1, 1};
}

Operand row_numbers(Arguments& args) {
  const Area area = area_or_own(args);
  if (area.rows == 1 || !args.as_array()) return area.row + 1;
  return args.progression(area.rows, 1, area.row + 1, 1);
}

Operand column_numbers(Arguments& args) {
  const Area area = area_or_own(args);
  if (area.columns == 1 || !args.as_array()) return area.column + 1;
  return args.progression(1, area.columns, area.column + 1, 1);
}

// The size of a reference or an array, without reading it.
Extent extent_of(Arguments& args) {
  const Operand& source = args.unread(0);
  if (source.is_value()) return {};
  if (source.deferred() != nullptr) return source.deferred()->extent;
  if (source.array() != nullptr) return source.array()->extent();
  if (source.areas() != nullptr && !source.areas()->is_single()) args.fail(Error::ref);
  const Area area = args.area(0);
  return {area.rows, area.columns};
}

Operand row_count(Arguments& args) { return extent_of(args).rows; }
Operand column_count(Arguments& args) { return extent_of(args).columns; }

Operand area_count(Arguments& args) {
  const Areas* areas = args.operand(0).areas();
  if (areas == nullptr) return Error::value;
  return static_cast<int>(areas->all().size());
}

Operand is_reference(Arguments& args) { return args.operand(0).areas() != nullptr; }

// The part of `whole` that INDEX selects. Position 0 is every row or column.
Area indexed_part(Arguments& args, const Area& whole) {
  int row = args.integer(1);
  int column = args.integer(2);
  if (args.size() == 2 && whole.rows == 1) std::swap(row, column);
  // Excel takes a row alone for an array, but wants the column too for a range.
  if (args.size() == 2 && whole.rows > 1 && whole.columns > 1 && row > 0 &&
      args.operand(0).areas() != nullptr && !args.context().dialect().open_formula) {
    args.fail(Error::ref);
  }
  if (row < 0 || column < 0) args.fail(Error::value);
  if (row > whole.rows || column > whole.columns) args.fail(Error::ref);
  if (args.failure()) return whole;
  return {whole.sheet, whole.row + std::max(row - 1, 0), whole.column + std::max(column - 1, 0),
          row == 0 ? whole.rows : 1, column == 0 ? whole.columns : 1};
}

Operand index_into(Arguments& args) {
  // `INDEX(x,0)` is how an ordinary formula asks for an array.
  if (args.unread(0).deferred() != nullptr && args.integer(1) == 0 && args.integer(2) == 0 &&
      args.integer(3) == 1) {
    return args.unread(0);
  }
  const Areas* areas = args.operand(0).areas();
  const int which = args.integer(3);
  if (which < 1) return Error::value;
  if (which > (areas != nullptr ? std::ssize(areas->all()) : 1)) return Error::ref;
  if (areas != nullptr) {
    return Areas(indexed_part(args, areas->all()[which - 1]), areas->is_foreseen());
  }
  const Array* given = args.operand(0).array();
  const Array source = given != nullptr ? *given : args.array(0);
  const Area part = indexed_part(args, {0, 0, 0, source.rows(), source.columns()});
  if (part.rows == 1 && part.columns == 1) return source.at(part.row, part.column);
  return source.part(part.row, part.column, part.rows, part.columns);
}

// Moves one side of an area, which a negative size extends backwards. False if it leaves the sheet.
bool move_side(std::int32_t& first, std::int32_t& size, int by, int new_size, int limit) {
  const std::int64_t start = std::int64_t{first} + by + std::min(new_size + 1, 0);
  size = std::abs(new_size);
  first = static_cast<std::int32_t>(start);
  return size > 0 && start >= 0 && start + size <= limit;
}

Operand offset_area(Arguments& args) {
  Area area = args.area(0);
  // Excel truncates a size, but not to nothing.
  const auto size = [&](int index) {
    const int whole = args.integer(index);
    return whole == 0 && args.number(index) > 0 && !args.context().dialect().open_formula ? 1
                                                                                          : whole;
  };
  const int height = args.has(3) ? size(3) : area.rows;
  const int width = args.has(4) ? size(4) : area.columns;
  if (!move_side(area.row, area.rows, args.integer(1), height, max_rows) ||
      !move_side(area.column, area.columns, args.integer(2), width, max_columns)) {
    return Error::ref;
  }
  return area;
}

Operand indirect(Arguments& args) {
  return args.parse_reference(args.text(0), args.logical(1) ? Notation::a1 : Notation::r1c1);
}

constexpr Function rows[] = {
    general<range_operator>(":", {range("first").passed_on(), range("last").passed_on()},
                            "The smallest range that holds two references")
        .finding_cells(),
    general<union_operator>(",", {range("first").passed_on(), range("second").passed_on()},
                            "The areas of two references together"),
    general<intersection_operator>(" ", {range("first").passed_on(), range("second").passed_on()},
                                   "The cells that two references share"),
    general<implicit_intersection>(
        "@", {range("values").passed_on()},
        "The cell of a range in the formula's row or column, or the first value of an array")
        .also("SINGLE"),
    general<top_left_cell>(nullptr, {any("cells").passed_on()},
                           "The first cell of a reference. Anything else stays as it is"),
    general<spill_range>("ANCHORARRAY", {range("anchor").passed_on()},
                         "The cells that an array formula fills")
        .finding_cells(),
    general<row_numbers>("ROW", {reference("reference").optional()},
                         "The row numbers of a reference, or of the formula")
        .planned(),
    general<column_numbers>("COLUMN", {reference("reference").optional()},
                            "The column numbers of a reference, or of the formula")
        .planned(),
    general<index_into>("INDEX",
                        {array("array").passed_on(), whole("row"), whole("column").optional(),
                         whole("area").otherwise(1).even_if_empty()},
                        "The cell, row or column at a position in a range or an array")
        .planned(),
    general<row_count>("ROWS", {reference("array")}, "The number of rows in a range or an array"),
    general<column_count>("COLUMNS", {reference("array")},
                          "The number of columns in a range or an array"),
    general<area_count>("AREAS", {reference("reference")}, "The number of areas in a reference"),
    general<offset_area>("OFFSET",
                         {reference("reference"), whole("rows"), whole("columns"),
                          whole("height").optional(), whole("width").optional()},
                         "A reference, moved and resized")
        .always_dirty()
        .finding_cells(),
    general<indirect>("INDIRECT", {text("address"), logical("is_a1").otherwise(1)},
                      "The reference that a text spells")
        .always_dirty()
        .finding_cells(),
    general<is_reference>("ISREF", {reference("value")}, "Whether a value is a reference")
        .catches(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
