#include "workbook/store.hpp"

#include <algorithm>
#include <vector>

namespace filldown::workbook {
namespace {

/// The value of an array at a place in the area that it fills. As in Excel, a single row or column
/// repeats, a cell beyond the array is #N/A, and a blank shows as 0.
Value element(const ArrayResult& array, std::int32_t row, std::int32_t column) {
  if (array.rows == 1) row = 0;
  if (array.columns == 1) column = 0;
  if (row >= array.rows || column >= array.columns) return Value::of_error(Error::na);
  const Value value = array.values[static_cast<std::size_t>(row) * array.columns + column];
  return value.tag == Tag::blank ? Value::of_number(0) : value;
}

void fill(Grid& grid, const Area& area, const ArrayResult& array) {
  for_each_cell(area, [&](Cell cell) {
    grid.set(cell, element(array, cell.row - area.row, cell.column - area.column));
  });
}

/// Notes a change of all of an area but its anchor.
void note_spilled_cells(Changes& changes, const Area& area) {
  changes.areas.push_back({area.sheet, area.row + 1, area.column, area.rows - 1, 1});
  changes.areas.push_back({area.sheet, area.row, area.column + 1, area.rows, area.columns - 1});
}

/// Gives the array formula at the top left of `area` that area, and blanks the cells that it
/// leaves.
void resize_array(Contents& contents, const Area& area) {
  const Cell anchor = first_cell(area);
  const Area old = contents.formulas.filled_area(anchor);
  if (area == old) return;
  for_each_cell(old, [&](Cell cell) {
    if (!contains(area, cell) && contents.grid.value(cell).tag != Tag::blank) {
      contents.grid.set(cell, {});
    }
  });
  contents.loaded_spills.try_emplace(anchor, old);
  note_spilled_cells(contents.changes, old);
  note_spilled_cells(contents.changes, area);
  contents.changes.layout = true;
  contents.formulas.place({area, contents.formulas.find(anchor)->formula, ArrayKind::dynamic});
}

bool is_free(const Contents& contents, const Area& wanted) {
  if (end_row(wanted) > max_rows || end_column(wanted) > max_columns) return false;
  if (cell_count(wanted) > 1 && contents.catalog.meets_table(wanted)) return false;
  const Area own = contents.formulas.filled_area(first_cell(wanted));
  bool free = true;
  for_each_cell(wanted, [&](Cell cell) {
    free = free && (contains(own, cell) ||
                    (contents.grid.value(cell).tag == Tag::blank && !contents.formulas.find(cell)));
  });
  return free;
}

void spill(Contents& contents, Cell anchor, const ArrayResult& array) {
  const Area wanted{anchor.sheet, anchor.row, anchor.column, array.rows, array.columns};
  if (is_free(contents, wanted)) {
    contents.blocked_spills.erase(anchor);
    resize_array(contents, wanted);
    fill(contents.grid, wanted, array);
  } else {
    contents.blocked_spills[anchor] = intersection(wanted, whole_sheet(anchor.sheet));
    resize_array(contents, area_of(anchor));
    contents.grid.set(anchor, Value::of_error(Error::spill));
  }
}

}  // namespace

void intern_texts(Texts& texts, Results& results) {
  std::vector<Value> interned(results.computed_texts.size());
  if (interned.empty()) return;
  const auto own = [&](Value value) {
    if (value.tag != Tag::text || value.text_id() < Results::first_computed_text) return value;
    Value& known = interned[value.text_id() - Results::first_computed_text];
    if (known.tag == Tag::blank) known = texts.intern(results.text(value, &texts));
    return known;
  };
  for (std::size_t i = 0; i < results.numbers.size(); ++i) {
    results.numbers[i] = own(results[i]).number;
  }
  for (ArrayResult& array : results.arrays) {
    std::ranges::transform(array.values, array.values.begin(), own);
  }
}

void store_results(Contents& contents, const Area& span, Part part, Results& results) {
  intern_texts(contents.texts, results);
  if (part == Part::plain && span.columns == 1) {
    const Results column = contents.grid.open(span);
    std::ranges::copy(results.numbers, column.numbers.begin());
    std::ranges::copy(results.tags, column.tags.begin());
    return contents.grid.close(span);
  }

  std::ranges::sort(results.arrays, {}, &ArrayResult::index);
  auto next_array = results.arrays.cbegin();
  ArrayResult single{.rows = 1, .columns = 1};
  std::int32_t index = 0;
  for_each_cell(span, [&](Cell cell) {
    const Value value = results[index];
    const bool is_array = next_array != results.arrays.cend() && next_array->index == index;
    ++index;
    if (part == Part::plain) return contents.grid.set(cell, value);
    single.values = {value};
    const ArrayResult& array = is_array ? *next_array++ : single;
    if (part == Part::dynamic_anchor) return spill(contents, cell, array);
    fill(contents.grid, contents.formulas.filled_area(cell), array);
  });
}

std::optional<Diagnostic> clear_for_edit(Contents& contents, Cell cell) {
  Formulas& formulas = contents.formulas;
  if (auto problem = contents.catalog.check_has_cells(cell.sheet)) return problem;
  if (const Table* table = contents.catalog.table_at(cell);
      table && cell.row < table->area.row + table->header_rows) {
    return Diagnostic{Diagnostic::Cause::unsupported, "the header of a table cannot be changed"};
  }
  if (const Run* run = formulas.find(cell); run && run->part == Part::spilled) {
    const auto owner = std::ranges::find_if(
        formulas.array_areas(), [&](const auto& array) { return contains(array.second, cell); });
    const Run* anchor_run =
        owner == formulas.array_areas().end() ? nullptr : formulas.find(owner->first);
    if (!anchor_run || anchor_run->part != Part::dynamic_anchor) {
      return Diagnostic{Diagnostic::Cause::unsupported,
                        "a part of an array formula cannot be changed"};
    }
    contents.changes.areas.push_back(area_of(owner->first));
    resize_array(contents, area_of(owner->first));
  } else if (run) {
    resize_array(contents, area_of(cell));
    formulas.remove(cell);
    contents.blocked_spills.erase(cell);
    contents.changes.layout = true;
  }
  contents.grid.set(cell, {});
  contents.edited.insert(area_of(cell));
  contents.changes.areas.push_back(area_of(cell));
  return {};
}

}  // namespace filldown::workbook
