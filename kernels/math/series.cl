// A power series with given coefficients.
#pragma once
#include "math/arithmetic.cl"
#include "math/counting.cl"

LARGE_FN Result series_sum(Env env, double x, double first, double step, Range coefficients) {
  if (x == 0 && first == 0) return error(is_open_formula(env) ? VALUE : NUM);
  double sum = 0;
  double terms = 0;
  for (Cursor at = before_first(); advance(list_of(&coefficients), &at);) {
    if (at.value.tag == BLANK) continue;
    const Result coefficient = toolpak_number(env, at.value);
    if (coefficient.error != OK) return coefficient;
    const Result raised = power(env, x, first + terms * step);
    if (raised.error != OK) return error(NUM);
    sum += coefficient.number * raised.number;
    terms += 1;
  }
  return number(sum);
}
