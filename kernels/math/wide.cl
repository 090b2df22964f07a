// Double-double arithmetic, after Dekker and Knuth: about 100 bits, while nothing overflows.
#pragma once
#include "core/basics.cl"

// The unevaluated sum high + low.
typedef struct {
  double high;
  double low;
} Wide;

FN Wide wide(double high, double low) {
  const Wide x = {high, low};
  return x;
}

FN double wide_rounded(Wide x) { return x.high + x.low; }

// For |a| >= |b|, or a = 0.
FN Wide ordered_exact_sum(double a, double b) {
  const double sum = a + b;
  return wide(sum, (a - sum) + b);
}

FN Wide exact_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return wide(sum, (a - (sum - from_b)) + (b - from_b));
}

FN Wide exact_product(double a, double b) {
  const double product = a * b;
  return wide(product, fma(a, b, -product));
}

// The error is relative to the operands, not to the sum.
FN Wide wide_sum(Wide a, Wide b) {
  const Wide sum = exact_sum(a.high, b.high);
  return ordered_exact_sum(sum.high, sum.low + (a.low + b.low));
}

FN Wide wide_times(Wide a, double b) {
  const Wide product = exact_product(a.high, b);
  return wide(product.high, fma(a.low, b, product.low));
}

FN Wide wide_product(Wide a, Wide b) {
  const Wide product = wide_times(a, b.high);
  return wide(product.high, fma(a.high, b.low, product.low));
}

FN Wide wide_quotient(Wide a, Wide b) {
  const double quotient = a.high / b.high;
  const double rest = fma(-quotient, b.low, fma(-quotient, b.high, a.high) + a.low);
  return wide(quotient, rest / b.high);
}
