// Present values and rates of return of uneven cash flows.
#pragma once
#include "dates/serials.cl"
#include "financial/interest.cl"

FN void add_present_value(double rate, double amount, double* growth, double* total) {
  *growth *= 1 + rate;
  *total += amount / *growth;
}

FN Result net_present_value(Env env, double rate, List flows) {
  double total = 0;
  double growth = 1;
  for (Cursor at = before_first(); advance(flows, &at);) {
    if (at.value.tag == ERROR) return error(error_in(at.value));
    if (!is_numeric(env, at.value)) continue;
    add_present_value(rate, at.value.number, &growth, &total);
  }
  return unless(rate == -1, DIV0, total);
}

FN Result modified_return(Env env, Range flows, double finance_rate, double reinvest_rate) {
  double invested = 0;  // At the start.
  double returned = 0;  // At the end.
  double growth = 1;
  double periods = -1;
  for (Cursor at = before_first(); advance(list_of(&flows), &at);) {
    if (at.value.tag == ERROR) return error(error_in(at.value));
    if (!is_numeric(env, at.value)) continue;
    if (at.value.number < 0) invested -= at.value.number / growth;
    returned = fma(returned, 1 + reinvest_rate, greater(at.value.number, 0));
    growth *= 1 + finance_rate;
    periods += 1;
  }
  if (invested == 0 || !is_finite(invested) || periods < 1) return error(DIV0);
  if (returned == 0 && is_open_formula(env)) return error(DIV0);
  return rate_of_growth(returned / invested, periods);
}

// Amounts that come a period apart, or else on dates, with a year as the period.
typedef struct {
  Range amounts;
  Range dates;
  bool is_dated;
} CashFlows;

// Amounts and dates pair up in reading order, whatever their shapes.
FN Value flow_date(const CashFlows* flows, int row, int column) {
  if (flows->amounts.columns == flows->dates.columns) return cell(flows->dates, row, column);
  const i64 index = (i64)row * flows->amounts.columns + column;
  return cell(flows->dates, (int)(index / flows->dates.columns),
              (int)(index % flows->dates.columns));
}

FN double flow_day(Env env, Value date) {
  if (date.tag == BLANK) return 0;
  return is_open_formula(env) ? date.number : floor(date.number);
}

// `not_a_number` is the error for text and booleans. Excel wants no date before the first.
FN Code dated_flows_error(Env env, const CashFlows* flows, Code not_a_number) {
  if ((i64)flows->amounts.rows * flows->amounts.columns !=
      (i64)flows->dates.rows * flows->dates.columns) {
    return NUM;
  }
  const double first = flow_day(env, cell(flows->dates, 0, 0));
  for (Cursor at = before_first(); advance(list_of(&flows->amounts), &at);) {
    const Value date = flow_date(flows, at.row, at.column);
    if (at.value.tag == ERROR) return error_in(at.value);
    if (date.tag == ERROR) return error_in(date);
    if (at.value.tag != BLANK && !is_numeric(env, at.value)) return not_a_number;
    if (date.tag != BLANK && !is_numeric(env, date)) return not_a_number;
    if (at.value.tag == BLANK && date.tag == BLANK) continue;
    const double day = flow_day(env, date);
    if (!is_date(env, day) || (day < first && !is_open_formula(env))) return NUM;
  }
  return OK;
}

// The present values of the receipts and of the outlays, and their sums weighted by time.
typedef struct {
  double receipts;
  double outlays;
  double receipt_moment;
  double outlay_moment;
} Discounted;

FN Discounted with_flow(Discounted sums, double amount, double discount, double time) {
  const double worth = amount * discount;
  const double receipt = amount > 0 ? worth : 0;
  const double outlay = amount < 0 ? -worth : 0;
  const Discounted more = {sums.receipts + receipt, sums.outlays + outlay,
                           fma(receipt, time, sums.receipt_moment),
                           fma(outlay, time, sums.outlay_moment)};
  return more;
}

// `force` is log(1 + rate).
LARGE_FN Discounted discounted_flows(Env env, const CashFlows* flows, double force) {
  Discounted sums = {0, 0, 0, 0};
  const double first = flow_day(env, cell(flows->dates, 0, 0));
  const double per_period = exp_of(-force);
  double time = 0;
  double discount = 1;
  for (Cursor at = before_first(); advance(list_of(&flows->amounts), &at);) {
    if (!is_numeric(env, at.value)) continue;
    if (flows->is_dated) {
      time = (flow_day(env, flow_date(flows, at.row, at.column)) - first) / 365;
      discount = exp_of(-force * time);
    }
    sums = with_flow(sums, at.value.number, discount, time);
    time += 1;
    discount *= per_period;
  }
  return sums;
}

FN Result dated_present_value(Env env, double rate, Range amounts, Range dates) {
  const CashFlows flows = {amounts, dates, true};
  const Code failure = dated_flows_error(env, &flows, NUM);
  if (failure) return error(failure);
  if (rate <= (is_open_formula(env) ? -1 : 0)) return error(NUM);
  if (!is_open_formula(env)) {
    for (Cursor at = before_first(); advance(list_of(&amounts), &at);) {
      if (at.value.tag == BLANK) return error(NUM);
    }
    if (amounts.used_rows < amounts.rows || amounts.used_columns < amounts.columns) {
      return error(NUM);
    }
  }
  const Discounted sums = discounted_flows(env, &flows, log1p_of(rate));
  return number(sums.receipts - sums.outlays);
}

// Newton's method on log(receipts / outlays) against the force of interest. For an ordinary
// investment that is nearly a line, so the start hardly matters. Once the sign has changed, the
// root is kept in a bracket.
typedef struct {
  double force;
  double retreat;
  // The latest forces at which the flows gained and lost, or infinity.
  double gaining;
  double losing;
  // 1 if `force` is the root, and else 0.
  double is_found;
} ForceSearch;

enum { MOST_FORCE_STEPS = 60 };

FN ForceSearch start_force_search(double force) {
  const double none = as_double(0x7ff0000000000000);
  const ForceSearch search = {force, 0, none, none, 0};
  return search;
}

// `sums` are at the search's force.
FN ForceSearch force_step(ForceSearch before, Discounted sums) {
  const double force = before.force;
  const double ratio = sums.receipts / sums.outlays;
  const bool is_usable = (ratio > 0) & is_finite(ratio);
  const double gap = log_of(ratio);
  const double lag = sums.receipt_moment / sums.receipts - sums.outlay_moment / sums.outlays;
  const double newton = gap == 0 ? force : force + lesser(greater(gap / lag, -4), 4);
  const bool is_found = is_usable & (fabs(gap) < 1e-10) & (fabs(newton - force) < 1e-10);

  const double gaining = (is_usable & (gap > 0)) ? force : before.gaining;
  const double losing = (is_usable & (gap < 0)) ? force : before.losing;
  const bool strays =
      !is_found & is_finite(gaining + losing) & !((newton - gaining) * (newton - losing) < 0);
  const double next = strays ? 0.5 * (gaining + losing) : newton;
  const ForceSearch after = {is_usable ? next : 0.5 * (force + before.retreat),
                             is_usable ? force : before.retreat, gaining, losing,
                             is_found ? 1.0 : 0.0};
  return after;
}

LARGE_FN Result force_of_return(Env env, const CashFlows* flows, double start) {
  ForceSearch search = start_force_search(start);
  for (int i = 0; i < MOST_FORCE_STEPS && search.is_found == 0; ++i) {
    search = force_step(search, discounted_flows(env, flows, search.force));
  }
  return unless(search.is_found == 0, NUM, search.force);
}

// Where several rates fit, the guess usually picks the nearest. If it leads nowhere, a high and a
// low start are tried.
FN Result rate_of_return(Env env, const CashFlows* flows, double guess) {
  const Discounted plain = discounted_flows(env, flows, 0);
  if (plain.receipts == 0 || plain.outlays == 0) return error(NUM);
  Result force = force_of_return(env, flows, log1p_of(guess));
  if (force.error) force = force_of_return(env, flows, 3);
  if (force.error) force = force_of_return(env, flows, -3);
  const double rate = expm1_of(force.number);
  return unless(force.error != OK || rate <= -1, NUM, rate);
}

FN Result periodic_return(Env env, Range amounts, double guess) {
  if (guess <= -1) return error(VALUE);
  for (Cursor at = before_first(); advance(list_of(&amounts), &at);) {
    if (at.value.tag == ERROR) return error(error_in(at.value));
  }
  const CashFlows flows = {amounts, amounts, false};
  return rate_of_return(env, &flows, guess);
}

FN Result dated_return(Env env, Range amounts, Range dates, double guess) {
  const CashFlows flows = {amounts, dates, true};
  const Code failure = dated_flows_error(env, &flows, VALUE);
  if (failure) return error(failure);
  return guess <= -1 ? error(NUM) : rate_of_return(env, &flows, guess);
}
