// SUM, AVERAGE, MIN, MAX, COUNT, AND and OR, made of parts that the planner can treat one by one.
//
// Part P_of is exactly the left fold of P_term over a list, from the term of a blank, by the part's
// combiner, and then `checked_total`. The first error in the list is its result instead; only
// count_of looks past errors.
#pragma once
#include "core/basics.cl"

// What a cell contributes.

FN double sum_term(Env env, Value x) { return is_numeric(env, x) ? x.number : 0; }

FN double count_term(Env env, Value x) { return is_numeric(env, x) ? 1 : 0; }

FN double min_term(Env env, Value x) {
  return is_numeric(env, x) ? x.number : 0x1.fffffffffffffp1023;
}

FN double max_term(Env env, Value x) {
  return is_numeric(env, x) ? x.number : -0x1.fffffffffffffp1023;
}

FN bool has_truth(Value x) { return (x.tag == NUMBER) | (x.tag == BOOLEAN); }

FN double trues_term(Env env, Value x) {
  (void)env;
  return (has_truth(x) & (x.number != 0)) ? 1 : 0;
}

FN double falses_term(Env env, Value x) {
  (void)env;
  return (has_truth(x) & (x.number == 0)) ? 1 : 0;
}

FN double combine_sum(double a, double b) { return a + b; }

FN double combine_min(double a, double b) { return lesser(a, b); }

FN double combine_max(double a, double b) { return greater(a, b); }

// A sum that has overflowed never becomes finite again, so one check at the end is enough.
FN Result checked_total(double x) { return unless(!is_finite(x), NUM, x); }

enum { SUM_PART, COUNT_PART, MIN_PART, MAX_PART, TRUES_PART, FALSES_PART };

FN double part_term(Env env, int part, Value x) {
  switch (part) {
    case SUM_PART: return sum_term(env, x);
    case COUNT_PART: return count_term(env, x);
    case MIN_PART: return min_term(env, x);
    case MAX_PART: return max_term(env, x);
    case TRUES_PART: return trues_term(env, x);
    default: return falses_term(env, x);
  }
}

FN double combine_part(int part, double a, double b) {
  if (part == MIN_PART) return combine_min(a, b);
  return part == MAX_PART ? combine_max(a, b) : combine_sum(a, b);
}

// `part` is always a constant, so the choices above cost nothing.
FN Result fold_part(Env env, int part, List list) {
  double so_far = part_term(env, part, tagged(0, BLANK));
  for (Cursor at = before_first(); advance(list, &at);) {
    if (part != COUNT_PART && at.value.tag == ERROR) return error(error_in(at.value));
    so_far = combine_part(part, so_far, part_term(env, part, at.value));
  }
  return checked_total(so_far);
}

FN Result sum_of(Env env, List list) { return fold_part(env, SUM_PART, list); }

FN Result count_of(Env env, List list) { return fold_part(env, COUNT_PART, list); }

FN Result min_of(Env env, List list) { return fold_part(env, MIN_PART, list); }

FN Result max_of(Env env, List list) { return fold_part(env, MAX_PART, list); }

FN Result trues_of(Env env, List list) { return fold_part(env, TRUES_PART, list); }

FN Result falses_of(Env env, List list) { return fold_part(env, FALSES_PART, list); }

// The functions, from the results of their parts.

FN double sole_part(double part) { return part; }

FN Result mean(double sum, double count) { return unless(count == 0, DIV0, sum / count); }

FN double extreme_or_zero(double extreme, double count) { return count == 0 ? 0 : extreme; }

FN Result all_true(double trues, double falses) {
  return unless(trues + falses == 0, VALUE, falses == 0 ? 1 : 0);
}

FN Result any_true(double trues, double falses) {
  return unless(trues + falses == 0, VALUE, trues != 0 ? 1 : 0);
}
