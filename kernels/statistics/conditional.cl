// Aggregates over the cells that meet criteria.
#pragma once
#include "core/criteria.cl"

FN double count_if(Env env, Range range, double relation, Value operand) {
  i64 count = 0;
  if (satisfies(env, tagged(0, BLANK), (int)relation, operand)) {
    count = (i64)range.rows * range.columns - (i64)range.used_rows * range.used_columns;
  }
  for (int column = 0; column < range.used_columns; ++column) {
    for (int row = 0; row < range.used_rows; ++row) {
      count += satisfies(env, cell(range, row, column), (int)relation, operand) ? 1 : 0;
    }
  }
  return (double)count;
}
