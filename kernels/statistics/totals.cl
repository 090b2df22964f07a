// SUM, MIN, COUNT, AND and their kin, made of parts that the planner can treat one by one.
//
// Part P_of is exactly the left fold of its term over a list, from the term of a blank, by an
// associative combiner. The first error in the list is its result instead; only counts look past
// errors.
#pragma once
#include "core/basics.cl"

// What a cell contributes.

FN double sum_term(Env env, Value x) { return is_numeric(env, x) ? x.number : 0; }

FN double square_term(Env env, Value x) { return is_numeric(env, x) ? x.number * x.number : 0; }

FN double product_term(Env env, Value x) { return is_numeric(env, x) ? x.number : 1; }

FN double count_term(Env env, Value x) { return is_numeric(env, x) ? 1 : 0; }

FN double filled_term(Value x) { return x.tag != BLANK ? 1 : 0; }

FN double min_term(Env env, Value x) {
  return is_numeric(env, x) ? x.number : 0x1.fffffffffffffp1023;
}

FN double max_term(Env env, Value x) {
  return is_numeric(env, x) ? x.number : -0x1.fffffffffffffp1023;
}

// 1, 0, or -1 for a cell that is neither true nor false.
FN double truth_term(Value x) {
  const double truth = x.number != 0 ? 1 : 0;
  return ((x.tag == NUMBER) | (x.tag == BOOLEAN)) ? truth : -1;
}

// A cell as AVERAGEA and its kin see it: text is 0, and a boolean is a number.
FN Value inclusively(Value x) {
  return tagged(x.tag == TEXT ? 0 : x.number,
                ((x.tag == TEXT) | (x.tag == BOOLEAN)) ? (Code)NUMBER : x.tag);
}

// How terms combine. None checks for overflow.

FN double combine_sum(double a, double b) { return a + b; }

FN double combine_product(double a, double b) { return a * b; }

FN double combine_min(double a, double b) { return lesser(a, b); }

FN double combine_max(double a, double b) { return greater(a, b); }

FN double combine_and(double a, double b) { return ((a == 0) | (b == 0)) ? 0 : greater(a, b); }

FN double combine_or(double a, double b) { return greater(a, b); }

FN double combine_xor(double a, double b) { return ((a > 0) & (b > 0)) ? 0 : greater(a, b); }

// The same, for terms that are known to be booleans.

FN bool both_true(double a, double b) { return lesser(a, b) != 0; }

FN bool either_true(double a, double b) { return greater(a, b) != 0; }

FN bool one_true(double a, double b) { return a != b; }

// A total that has overflowed never becomes finite again, so one check at the end is enough. Adding
// zero here has the effect of starting a sum from zero, which a plan may therefore leave out.
FN Result checked_total(double x) { return unless(!is_finite(x), NUM, x + 0.0); }

FN Result checked_sum(double a, double b) { return checked_total(a + b); }

FN Result checked_product(double a, double b) { return checked_total(a * b); }

enum {
  SUM_PART,
  SQUARES_PART,
  PRODUCT_PART,
  COUNT_PART,
  FILLED_PART,
  MIN_PART,
  MAX_PART,
  AND_PART,
  OR_PART,
  XOR_PART,
  // These see cells `inclusively`.
  SUM_A_PART,
  MIN_A_PART,
  MAX_A_PART,
  PART_COUNT
};

// `part` is always a constant, so the choices below cost nothing.

FN bool is_count_part(int part) { return part == COUNT_PART || part == FILLED_PART; }

FN bool may_overflow(int part) { return part <= PRODUCT_PART || part == SUM_A_PART; }

FN double part_term(Env env, int part, Value x) {
  switch (part) {
    case SUM_PART: return sum_term(env, x);
    case SQUARES_PART: return square_term(env, x);
    case PRODUCT_PART: return product_term(env, x);
    case COUNT_PART: return count_term(env, x);
    case FILLED_PART: return filled_term(x);
    case MIN_PART: return min_term(env, x);
    case MAX_PART: return max_term(env, x);
    case SUM_A_PART: return sum_term(env, inclusively(x));
    case MIN_A_PART: return min_term(env, inclusively(x));
    case MAX_A_PART: return max_term(env, inclusively(x));
    default: return truth_term(x);
  }
}

FN double combine_part(int part, double a, double b) {
  switch (part) {
    case PRODUCT_PART: return combine_product(a, b);
    case MIN_PART:
    case MIN_A_PART: return combine_min(a, b);
    case MAX_PART:
    case MAX_A_PART: return combine_max(a, b);
    case AND_PART: return combine_and(a, b);
    case OR_PART: return combine_or(a, b);
    case XOR_PART: return combine_xor(a, b);
    default: return combine_sum(a, b);
  }
}

FN Result fold_range(Env env, int part, Range range, int columns, double so_far) {
  for (int row = 0; row < range.used_rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Value x = grid_cell(range.grid, range.top + row, range.left + column);
      if (!is_count_part(part) && x.tag == ERROR) return error(error_in(x));
      so_far = combine_part(part, so_far, part_term(env, part, x));
    }
  }
  return number(so_far);
}

FN Result fold_part(Env env, int part, List list) {
  Result so_far = number(part_term(env, part, tagged(0, BLANK)));
  for (int item = 0; item < list.count; ++item) {
    const Range range = list.items[item];
    // One column, the common case, gets a loop of its own.
    so_far = range.used_columns == 1
                 ? fold_range(env, part, range, 1, so_far.number)
                 : fold_range(env, part, range, range.used_columns, so_far.number);
    if (so_far.error) return so_far;
  }
  return may_overflow(part) ? checked_total(so_far.number) : so_far;
}

FN Result sum_of(Env env, List list) { return fold_part(env, SUM_PART, list); }

FN Result squares_of(Env env, List list) { return fold_part(env, SQUARES_PART, list); }

FN Result product_of(Env env, List list) { return fold_part(env, PRODUCT_PART, list); }

FN Result count_of(Env env, List list) { return fold_part(env, COUNT_PART, list); }

FN Result filled_of(Env env, List list) { return fold_part(env, FILLED_PART, list); }

FN Result min_of(Env env, List list) { return fold_part(env, MIN_PART, list); }

FN Result max_of(Env env, List list) { return fold_part(env, MAX_PART, list); }

FN Result and_of(Env env, List list) { return fold_part(env, AND_PART, list); }

FN Result or_of(Env env, List list) { return fold_part(env, OR_PART, list); }

FN Result xor_of(Env env, List list) { return fold_part(env, XOR_PART, list); }

FN Result sum_a_of(Env env, List list) { return fold_part(env, SUM_A_PART, list); }

FN Result min_a_of(Env env, List list) { return fold_part(env, MIN_A_PART, list); }

FN Result max_a_of(Env env, List list) { return fold_part(env, MAX_A_PART, list); }

// The functions, from the results of their parts.

FN double sole_part(double part) { return part; }

FN Result mean(double sum, double count) { return unless(count == 0, DIV0, sum / count); }

FN double extreme_or_zero(double extreme, double count) { return count == 0 ? 0 : extreme; }

FN Result known_truth(double truth) { return unless(truth < 0, VALUE, truth); }

// Empty text counts as blank.
FN double count_blank(Env env, Range range) {
  double blanks = (double)range.rows * range.columns;
  for (Cursor at = before_first(); advance(list_of(&range), &at);) {
    const Value x = at.value;
    if (x.tag == TEXT ? text_spelling(env, x.number).length > 0 : x.tag != BLANK) blanks -= 1;
  }
  return blanks;
}

// The fields at the start of an index of counts: see src/index/windows.hpp.
enum {
  COUNTS_ARE_LISTED,
  COUNTS_FIRST_ROW,
  COUNTS_TOP_STEP,
  COUNTS_END,
  COUNTS_END_STEP,
  COUNTS_USED_ROWS,
  COUNTS_WIDTH,
  COUNTS_LIST
};

// Where every used cell counts, the size of a row's window is all that matters.
FN double count_in_window(Flat counts, double row) {
  const double i = row - counts[COUNTS_FIRST_ROW];
  if (counts[COUNTS_ARE_LISTED] != 0) return counts[COUNTS_LIST + (int)i];
  const double end =
      lesser(counts[COUNTS_END] + i * counts[COUNTS_END_STEP], counts[COUNTS_USED_ROWS]);
  return greater(end - i * counts[COUNTS_TOP_STEP], 0) * counts[COUNTS_WIDTH];
}
