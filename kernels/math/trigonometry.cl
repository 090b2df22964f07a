// The trigonometric functions, with the domains that spreadsheets give them.
#pragma once
#include "math/circular.cl"

FN double constant_pi(void) { return 2 * half_pi_pieces[0]; }

FN Result to_degrees(double x) { return number(x / constant_pi() * 180); }

FN double to_radians(double x) { return x * (constant_pi() / 180); }

FN Result root_of_pi_times(double x) { return unless(x < 0, NUM, sqrt(fabs(x) * constant_pi())); }

FN CirclePoint circle_for(Env env, double x) {
  return circle_at(is_open_formula(env) ? without_whole_turns(x) : wide(x, 0));
}

// Adding zero turns a negative zero, which spreadsheets do not have, into zero.
FN Result for_angle(Env env, double angle, double result) {
  const double limit = is_open_formula(env) ? 0x1p64 : 0x1p27;
  return unless(fabs(angle) >= limit, is_open_formula(env) ? VALUE : NUM, result + 0.0);
}

FN Result with_pole(Env env, double x, Result elsewhere) {
  const Code at_pole = is_open_formula(env) ? NUM : DIV0;
  const Result result = {elsewhere.number, x == 0 ? at_pole : elsewhere.error};
  return result;
}

FN Result sine_of(Env env, double x) {
  return for_angle(env, x, wide_rounded(circle_for(env, x).sine));
}

FN Result cosine_of(Env env, double x) {
  return for_angle(env, x, wide_rounded(circle_for(env, x).cosine));
}

FN Result tangent_of(Env env, double x) {
  const CirclePoint point = circle_for(env, x);
  return for_angle(env, x, rounded_quotient(point.sine, point.cosine));
}

FN Result cotangent_of(Env env, double x) {
  const CirclePoint point = circle_for(env, x);
  return with_pole(env, x, for_angle(env, x, rounded_quotient(point.cosine, point.sine)));
}

FN Result secant_of(Env env, double x) {
  return for_angle(env, x, rounded_quotient(wide(1, 0), circle_for(env, x).cosine));
}

FN Result cosecant_of(Env env, double x) {
  const double result = rounded_quotient(wide(1, 0), circle_for(env, x).sine);
  return with_pole(env, x, for_angle(env, x, result));
}

FN double signed_like(double x, double magnitude) { return x < 0 ? 0 - magnitude : magnitude; }

FN Result arcsine_of(double x) {
  return unless(fabs(x) > 1, NUM, signed_like(x, angle_of(other_leg(x), wide(fabs(x), 0))));
}

FN Result arccosine_of(double x) {
  return unless(fabs(x) > 1, NUM, angle_of(wide(x, 0), other_leg(x)));
}

FN double arctangent_of(double x) { return signed_like(x, angle_of(wide(1, 0), wide(fabs(x), 0))); }

FN double arccotangent_of(double x) { return angle_of(wide(x, 0), wide(1, 0)); }

FN Result polar_angle(Env env, double x, double y) {
  const double size = greater(fabs(x), fabs(y));
  const double scale = size > 0x1p1000 ? 0.25 : size < 1 ? 0x1p200 : 1.0;
  const double angle = signed_like(y, angle_of(wide(x * scale, 0), wide(fabs(y) * scale, 0)));
  return unless((size == 0) & !is_open_formula(env), DIV0, size == 0 ? 0 : angle);
}
