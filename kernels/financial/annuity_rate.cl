// The rate that solves the annuity equation of annuity.cl.
#pragma once
#include "financial/interest.cl"

// A function's value and its first two derivatives.
typedef struct {
  double value;
  double slope;
  double bend;
} Curve;

// The sinking fund factor, rate / (g - 1), as a function of the rate.
FN Curve closed_sinking_fund(double rate, double periods) {
  const double discount = 1 / (1 + rate);
  const double inverse = 1 / expm1_joined(compounded(rate, periods));
  const double log_slope = periods * discount * (1 + inverse);
  const double value = rate * inverse;
  const double slope = inverse - value * log_slope;
  const Curve curve = {value, slope, -log_slope * (2 * slope + value * (periods - 1) * discount)};
  return curve;
}

// Where the closed forms cancel.
FN bool is_tiny_rate(double rate, double periods) {
  return fabs(rate) * (fabs(periods) + 1) < 1e-5;
}

FN Curve sinking_fund(double rate, double periods) {
  if (!is_tiny_rate(rate, periods)) return closed_sinking_fund(rate, periods);
  const double slope = (1 - periods) / (2 * periods);
  const double bend = (periods - 1 / periods) / 6;
  const Curve series = {1 / periods + rate * (slope + 0.5 * rate * bend), slope + rate * bend,
                        bend};
  return series;
}

// The rate of a loan that is paid off in arrears, within a few percent: the Pade approximant with
// the right two derivatives at rate 0 and the right slope at infinity.
FN double loan_rate_estimate(double periods, double payment, double loan) {
  const double cost = -payment * periods - loan;
  const double rate =
      2 * cost * (3 * loan + cost) / (loan * (3 * (periods + 1) * loan + 2 * periods * cost));
  return (rate > -1) & is_finite(rate) ? rate : 0;
}

// As RATE takes it, but `due` is 0 or 1.
typedef struct {
  double periods;
  double payment;
  double present;
  double future;
  double due;
} Annuity;

// The annuity equation divided by (g - 1) / rate: how far the payment is from the one that fits.
// It is a line plus a convex term, so it has two roots at most, and is gentle far from them.
FN Curve gap_from_fund(double payment, double line, double net, double rate, Curve fund) {
  const Curve gap = {fma(net, fund.value, fma(line, rate, payment)), fma(net, fund.slope, line),
                     net * fund.bend};
  return gap;
}

FN Curve payment_gap(Annuity a, double rate) {
  // Seen from the other end at a negative rate, where the two terms would cancel.
  const double direction = rate < 0 ? -1.0 : 1.0;
  const double line = a.due * a.payment + (rate < 0 ? -a.future : a.present);
  const double net = direction * (a.present + a.future);
  return gap_from_fund(a.payment, line, net, rate, sinking_fund(rate, direction * a.periods));
}

// A step of Halley's method. `curving` measures how far the gap is from a line over that step.
typedef struct {
  double change;
  double curving;
} RateStep;

FN RateStep rate_step(Curve gap) {
  const double inverse = 1 / gap.slope;
  const double newton = gap.value * inverse;
  const double curving = newton * (gap.bend * inverse);
  const RateStep step = {newton / (fabs(curving) < 1 ? 1 - 0.5 * curving : 1.0), curving};
  return step;
}

// The error left is of the order of the cube of these two.
FN bool settles_rate(RateStep step, double rate, double periods) {
  return (fabs(step.change) * (periods + 1) < 2e-5 * (1 + rate)) & (fabs(step.curving) < 2e-5);
}

// `rising` is 1 or -1 if the gap crosses zero just once, upwards or downwards; the
// root is then kept in a bracket. Otherwise it is 0.
FN Result solve_rate(Annuity annuity, double rising, double start) {
  double low = -1;
  double high = 0x1p1000;
  double rate = start;
  for (int i = 0; i < 200; ++i) {
    const Curve gap = payment_gap(annuity, rate);
    if (gap.value == 0) return number(rate);
    const RateStep step = rate_step(gap);
    const double next = rate - step.change;
    if (settles_rate(step, rate, annuity.periods) || fabs(step.change) < 1e-14 * fabs(rate)) {
      return unless(next <= -1, NUM, next);
    }

    if (gap.value * rising < 0) low = rate;
    if (gap.value * rising > 0) high = rate;
    const double middle = lesser(0.5 * (low + high), 2 * fabs(rate) + 1);
    rate = next > low && next < high ? next : middle;
  }
  return error(NUM);
}

FN RateStep step_at_positive_rate(Annuity a, double rate) {
  return rate_step(gap_from_fund(a.payment, a.due * a.payment + a.present, a.present + a.future,
                                 rate, closed_sinking_fund(rate, a.periods)));
}

// Three steps with no branch, which settle the positive rate of an ordinary loan. Otherwise NaN.
FN double usual_rate(double periods, double payment, double present, double future, double type,
                     double guess) {
  const Annuity annuity = {periods, payment, present, future, type != 0 ? 1.0 : 0.0};
  const double first = annuity.due * payment + present;
  // What is left to pay at the end counts as if it were spread over the payments.
  const double start = loan_rate_estimate(periods - annuity.due, payment + future / periods, first);
  const double near = start - step_at_positive_rate(annuity, start).change;
  const double close = near - step_at_positive_rate(annuity, near).change;
  const RateStep last = step_at_positive_rate(annuity, close);
  // The cash flows change sign once, so there is no other root.
  const bool is_loan = (periods > 1) & (guess > -1) & (first * payment < 0) &
                       ((future + (1 - annuity.due) * payment) * payment >= 0);
  const bool is_found = (close * periods > 1e-3) & settles_rate(last, close, periods);
  return is_loan & is_found ? close - last.change : as_double(0x7ff8000000000000);
}

// The guess only matters where there are two rates: it picks the one on its side.
FN Result annuity_rate(double periods, double payment, double present, double future, double type,
                       double guess) {
  const double usual = usual_rate(periods, payment, present, future, type, guess);
  if (is_finite(usual)) return number(usual);
  if (periods <= 0) return error(NUM);
  if (guess <= -1) return error(VALUE);
  if (payment == 0) {
    const double growth = -future / present;
    if (!(growth > 0 && is_finite(growth))) return error(NUM);
    return number(expm1_of(log_of(growth) / periods));
  }
  // By Descartes' rule, the signs of the first and last cash flows tell the number of roots.
  const double first = type != 0 ? present + payment : present;
  const double last = type != 0 ? future : future + payment;
  const bool starts_positive = (first != 0 ? first : payment) > 0;
  const bool ends_positive = (last != 0 ? last : payment) > 0;

  double rising = 0;
  double start = guess;
  if (starts_positive != ends_positive) {
    if (present + future + payment * periods == 0) return number(0);
    rising = starts_positive ? 1 : -1;
    start = future == 0 ? loan_rate_estimate(type != 0 ? periods - 1 : periods, payment, first) : 0;
  } else if (periods >= 1 && starts_positive == (payment > 0)) {
    return error(NUM);
  }
  const Annuity annuity = {periods, payment, present, future, type != 0 ? 1.0 : 0.0};
  return solve_rate(annuity, rising, start);
}
