// How the comparison operators order values.
#pragma once
#include "core/coercion.cl"

// The power of ten, from 1 to 1e15, that puts 15 digits of x before the point. A search in two
// rounds, because a table would cost a gather.
FN double scale_to_15_digits(double x) {
  double coarse = x < 1e11 ? 1e4 : 1.0;
  coarse = x < 1e7 ? 1e8 : coarse;
  coarse = x < 1e3 ? 1e12 : coarse;
  const double scaled = x * coarse;
  double fine = scaled < 1e14 ? 1e1 : 1.0;
  fine = scaled < 1e13 ? 1e2 : fine;
  fine = scaled < 1e12 ? 1e3 : fine;
  return coarse * fine;
}

// Excel's equality: the same when rounded to 15 digits. Where no scale reaches, a tolerance that
// keeps any two 15-digit numbers apart stands in for it.
FN bool same_15_digits(double a, double b) {
  const double magnitude = lesser(fabs(a), fabs(b));
  const double lift = magnitude < 0.1 ? 1e16 : 1.0;
  const double scale = lift * scale_to_15_digits(magnitude * lift);
  // Doubles near 1.5 * 2^52 are whole, so each fma rounds just once.
  const bool same_digits = fma(a, scale, 0x1.8p52) == fma(b, scale, 0x1.8p52);
  const bool close = fabs(a - b) <= magnitude * 0x1.8p-51;
  const bool in_reach = (magnitude >= 1e-17) & (magnitude < 1e15);
  return (in_reach & same_digits) | (!in_reach & close);
}

// Then they differ under each dialect's tolerance, and their difference is never snapped to zero.
FN bool are_far_apart(double a, double b) { return fabs(a - b) > 0x1p-44 * fabs(a); }

// OpenFormula's equality: within 2^-48, but whole numbers that a double holds exactly stay apart.
FN bool nearly_equal(double a, double b) {
  const double magnitude = lesser(fabs(a), fabs(b));
  const bool whole = (fabs(a - trunc(a)) + fabs(b - trunc(b)) == 0) & (magnitude < 0x1p53);
  return (a == b) | (!whole & (fabs(a - b) < magnitude * 0x1p-48));
}

FN bool numbers_equal(Env env, double a, double b) {
  return is_open_formula(env) ? nearly_equal(a, b) : same_15_digits(a, b);
}

// -1, 0 or 1.
FN int compare_numbers(Env env, double a, double b) {
  return numbers_equal(env, a, b) ? 0 : a < b ? -1 : 1;
}

// Numbers come before text, and text before booleans.
FN int type_rank(Env env, Code tag) {
  return tag == TEXT ? 1 : tag == BOOLEAN && !is_open_formula(env) ? 2 : 0;
}

// -1, 0 or 1, for any values but errors. A blank is the other side's 0, "" or FALSE.
FN int compare_values(Env env, Value a, Value b) {
  const int a_rank = type_rank(env, a.tag == BLANK ? b.tag : a.tag);
  const int b_rank = type_rank(env, b.tag == BLANK ? a.tag : b.tag);
  if (a_rank != b_rank) return a_rank < b_rank ? -1 : 1;
  if (a.tag == TEXT && b.tag == TEXT) return text_order(env, a.number, b.number);
  if (a.tag == TEXT) return text_spelling(env, a.number).length > 0 ? 1 : 0;
  if (b.tag == TEXT) return text_spelling(env, b.number).length > 0 ? -1 : 0;
  return compare_numbers(env, plain_number(a), plain_number(b));
}

FN bool equal(Env env, Value a, Value b) {
  // Equality needs no collation unless case counts.
  if (a.tag == TEXT && b.tag == TEXT && !(env.dialect & CASE_SENSITIVE)) {
    return text_same(env, a.number, b.number);
  }
  return compare_values(env, a, b) == 0;
}

FN bool unequal(Env env, Value a, Value b) { return !equal(env, a, b); }

FN bool below(Env env, Value a, Value b) { return compare_values(env, a, b) < 0; }

FN bool at_most(Env env, Value a, Value b) { return compare_values(env, a, b) <= 0; }

FN bool above(Env env, Value a, Value b) { return compare_values(env, a, b) > 0; }

FN bool at_least(Env env, Value a, Value b) { return compare_values(env, a, b) >= 0; }

// The same six for numbers and blanks alone, without branches.

FN bool plain_equal(Env env, Value a, Value b) {
  return numbers_equal(env, plain_number(a), plain_number(b));
}

FN bool plain_unequal(Env env, Value a, Value b) { return !plain_equal(env, a, b); }

FN bool plain_below(Env env, Value a, Value b) {
  const bool differ = plain_unequal(env, a, b);
  return differ & (plain_number(a) < plain_number(b));
}

FN bool plain_at_most(Env env, Value a, Value b) { return !plain_below(env, b, a); }

FN bool plain_above(Env env, Value a, Value b) { return plain_below(env, b, a); }

FN bool plain_at_least(Env env, Value a, Value b) { return !plain_below(env, a, b); }
