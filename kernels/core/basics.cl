// Making values and reading ranges. Every file of bodies builds on this one.
#pragma once
#include "core/values.cl"

FN Result number(double x) {
  const Result result = {x, OK};
  return result;
}

FN Result error(Code code) {
  const Result result = {0, code};
  return result;
}

// `x` unless `failed`. Both sides are computed, so that a loop over it vectorises.
FN Result unless(bool failed, Code code, double x) {
  const Result result = {x, failed ? code : (Code)OK};
  return result;
}

FN Value tagged(double x, Code tag) {
  const Value value = {x, tag};
  return value;
}

FN Value error_value(Code code) { return tagged((double)code, ERROR); }

FN Value value_of(Result result) {
  return tagged(result.error ? (double)result.error : result.number,
                result.error ? (Code)ERROR : (Code)NUMBER);
}

// The error in a value, or OK.
FN Code error_in(Value value) { return value.tag == ERROR ? (Code)value.number : (Code)OK; }

FN bool is_finite(double x) { return fabs(x) <= 0x1.fffffffffffffp1023; }

FN bool is_open_formula(Env env) { return (env.dialect & OPEN_FORMULA) != 0; }

// Whether a cell of a range counts as a number.
FN bool is_numeric(Env env, Value value) {
  return value.tag == NUMBER || (value.tag == BOOLEAN && is_open_formula(env));
}

FN double lesser(double a, double b) { return b < a ? b : a; }

FN double greater(double a, double b) { return b > a ? b : a; }

FN int clamped(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

// Row and column count from zero, and are not negative.
FN Value cell(Range range, int row, int column) {
  if (row >= range.used_rows || column >= range.used_columns) return tagged(0, BLANK);
  return grid_cell(range.grid, range.top + row, range.left + column);
}

// The part of a range that starts at a row and a column of it.
FN Range subrange(Range range, int row, int column, int rows, int columns) {
  const Range part = {range.grid,
                      range.top + row,
                      range.left + column,
                      rows,
                      columns,
                      clamped(range.used_rows - row, 0, rows),
                      clamped(range.used_columns - column, 0, columns)};
  return part;
}

FN bool same_shape(Range a, Range b) { return a.rows == b.rows && a.columns == b.columns; }

// Walks the used cells of a list in Excel's order: argument by argument, then row by row.
typedef struct {
  int item;
  int row;
  int column;
  Value value;
} Cursor;

FN Cursor before_first(void) {
  const Cursor cursor = {0, 0, -1, {0, BLANK}};
  return cursor;
}

// for (Cursor at = before_first(); advance(list, &at);) use(at.value);
FN bool advance(List list, Cursor* at) {
  at->column += 1;
  for (; at->item < list.count; at->item += 1, at->row = 0, at->column = 0) {
    const Range* range = &list.items[at->item];
    if (at->column >= range->used_columns) {
      at->row += 1;
      at->column = 0;
    }
    if (at->row < range->used_rows && at->column < range->used_columns) {
      at->value = grid_cell(range->grid, range->top + at->row, range->left + at->column);
      return true;
    }
  }
  return false;
}

FN List list_of(const Range* range) {
  const List list = {range, 1};
  return list;
}
