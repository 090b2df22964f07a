// Factorials, combinations and common divisors. Products are kept wide, so that each result is the
// double nearest to the true one. Every loop ends at overflow, after about a thousand steps.
#pragma once
#include "core/coercion.cl"
#include "math/logarithm.cl"

// n (n - step) (n - 2 step) ..., with `count` factors. All but the last are at least 2.
LARGE_FN double falling_product(double n, double step, double count) {
  Wide product = wide(1, 0);
  for (int i = 0; i < count && is_finite(product.high); ++i) {
    product = wide_times(product, n - i * step);
  }
  return wide_rounded(product);
}

// factor * (a + b)! / (a! b!), for whole numbers. Each step at least doubles the product.
LARGE_FN Wide times_interleavings(Wide factor, double a, double b) {
  Wide product = factor;
  for (int i = 1; i <= lesser(a, b) && is_finite(product.high); ++i) {
    product = wide_product(product, wide_quotient(exact_sum(greater(a, b), i), wide(i, 0)));
  }
  return product;
}

FN double interleavings(double a, double b) {
  return wide_rounded(times_interleavings(wide(1, 0), a, b));
}

FN Result factorial_of(double n) {
  return n < 0 ? error(NUM) : number(falling_product(trunc(n), 1, trunc(n)));
}

FN Result double_factorial_of(double n) {
  return n <= -1 ? error(NUM) : number(falling_product(trunc(n), 2, ceil(0.5 * trunc(n))));
}

FN Result count_permutations(double n, double k) {
  if (n < 0 || k < 0 || trunc(n) < trunc(k)) return error(NUM);
  return number(falling_product(trunc(n), 1, trunc(k)));
}

FN Result count_words(double letters, double length) {
  const double of_none = length < 1 ? 1 : 0;
  return unless((letters < 0) | (length < 0), NUM,
                letters < 1 ? of_none : pow_of(trunc(letters), trunc(length)));
}

FN Result count_combinations(double n, double k) {
  if (n < 0 || k < 0 || trunc(n) < trunc(k)) return error(NUM);
  return number(interleavings(trunc(n) - trunc(k), trunc(k)));
}

FN Result count_multisets(Env env, double n, double k) {
  if (n < 0 || k < 0 || (n < 1 && k >= 1)) return error(NUM);
  if (is_open_formula(env) && trunc(n) < trunc(k)) return error(NUM);
  if (n < 1) return number(is_open_formula(env) ? 0 : 1);
  return number(interleavings(trunc(n) - 1, trunc(k)));
}

// A cell of an argument of a former Analysis ToolPak function: even in a range, text is converted.
FN Result toolpak_number(Env env, Value x) {
  return x.tag == ERROR ? error(error_in(x)) : to_strict_number(env, x);
}

FN Result toolpak_count(Env env, Value x) {
  const Result converted = toolpak_number(env, x);
  if (converted.error != OK) return converted;
  return unless(converted.number < 0 || converted.number >= 0x1p53, NUM, trunc(converted.number));
}

LARGE_FN Result multinomial_of(Env env, List counts) {
  Wide product = wide(1, 0);
  double total = 0;
  for (Cursor at = before_first(); advance(counts, &at);) {
    const Result count = toolpak_count(env, at.value);
    if (count.error != OK) return count;
    product = times_interleavings(product, total, count.number);
    total += count.number;
  }
  return number(wide_rounded(product));
}

// Euclid's algorithm: under 80 steps for numbers below 2^53.
FN double common_divisor(double a, double b) {
  u64 divisor = (u64)a;
  for (u64 rest = (u64)b; rest != 0;) {
    const u64 next = divisor % rest;
    divisor = rest;
    rest = next;
  }
  return (double)divisor;
}

// In Excel a blank within a range counts as 0, but one blank cell is passed over, and a call with
// nothing else is #VALUE!. In LibreOffice only the one blank cell counts.
LARGE_FN Result divisor_or_multiple(Env env, List list, bool wants_multiple) {
  double result = wants_multiple ? 1 : 0;
  bool found = is_open_formula(env);
  bool has_zero = false;
  for (int i = 0; i < list.count; ++i) {
    const Range range = list.items[i];
    const bool is_one_cell = range.rows == 1 && range.columns == 1;
    double filled = 0;
    for (Cursor at = before_first(); advance(list_of(&range), &at);) {
      if (at.value.tag == BLANK) continue;
      const Result next = toolpak_count(env, at.value);
      if (next.error != OK) return next;
      filled += 1;
      has_zero = has_zero || next.number == 0;
      if (next.number == 0 || result >= 0x1p53) continue;
      const double divisor = common_divisor(result, next.number);
      result = wants_multiple ? result / divisor * next.number : divisor;
    }
    const bool blank_is_zero = is_one_cell == is_open_formula(env);
    found = found || filled > 0 || !is_one_cell;
    has_zero = has_zero || (blank_is_zero && filled < (double)range.rows * range.columns);
  }
  if (!found) return error(VALUE);
  return wants_multiple && has_zero ? number(0) : unless(result >= 0x1p53, NUM, result);
}

FN Result greatest_divisor(Env env, List list) { return divisor_or_multiple(env, list, false); }

FN Result least_multiple(Env env, List list) { return divisor_or_multiple(env, list, true); }
