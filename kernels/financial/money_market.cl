// Securities that make one payment, at maturity: discount paper, notes and Treasury bills.
#pragma once
#include "dates/day_count.cl"

// The life of a security, as serials. The members are safe to calculate with even if not valid.
typedef struct {
  int start;
  int end;
  int basis;
  bool is_valid;
} Term;

FN Term term_of(Env env, double start, double end, double basis) {
  const Term term = {
      serial_of(start), serial_of(end), basis_of(basis),
      is_date(env, start) && is_date(env, end) && is_basis(basis) && floor(start) < floor(end)};
  return term;
}

FN double term_years(Env env, Term term) {
  return basis_years(env, term.start, term.end, term.basis);
}

// Where interest accrues, LibreOffice counts in a way of its own: actual/actual takes the length of
// the first year, 30/360 keeps a 31st, and US 30/360 takes the real length of a first February.
FN double accrual_years(Env env, Term term) {
  const Date from = date_of_serial(env, term.start);
  const Date to = date_of_serial(env, term.end);
  const int year = year_length(env, from.year);
  const bool leaves_february =
      (term.basis == US_30_360) & (from.month == 2) & (to.month != 2) & (from.year == to.year);
  const int days =
      30 * calendar_months(from, to) + to.day - from.day - (leaves_february ? 367 - year : 0);
  const double actual = term.basis == ACTUAL_ACTUAL ? year : term.basis == ACTUAL_365 ? 365 : 360;
  const double open =
      has_30_day_months(term.basis) ? days / 360.0 : (term.end - term.start) / actual;
  const double excel = term_years(env, term);
  return is_open_formula(env) ? open : excel;
}

// For a function of a term and two positive amounts.
FN Result over_term(Term term, double a, double b, double result) {
  return unless(!term.is_valid || lesser(a, b) <= 0, NUM, result);
}

FN Result discount_rate(Env env, double settlement, double maturity, double price,
                        double redemption, double basis) {
  const Term term = term_of(env, settlement, maturity, basis);
  return over_term(term, price, redemption,
                   (redemption - price) / redemption / term_years(env, term));
}

FN Result discounted_yield(Env env, double settlement, double maturity, double price,
                           double redemption, double basis) {
  const Term term = term_of(env, settlement, maturity, basis);
  return over_term(term, price, redemption, (redemption - price) / price / term_years(env, term));
}

FN Result invested_rate(Env env, double settlement, double maturity, double investment,
                        double redemption, double basis) {
  const Term term = term_of(env, settlement, maturity, basis);
  return over_term(term, investment, redemption,
                   (redemption - investment) / investment / accrual_years(env, term));
}

FN Result discounted_price(Env env, double settlement, double maturity, double discount,
                           double redemption, double basis) {
  const Term term = term_of(env, settlement, maturity, basis);
  return over_term(term, discount, redemption,
                   redemption * (1 - discount * accrual_years(env, term)));
}

FN Result amount_received(Env env, double settlement, double maturity, double investment,
                          double discount, double basis) {
  const Term term = term_of(env, settlement, maturity, basis);
  const double price = 1 - discount * accrual_years(env, term);
  return over_term(term, investment, is_open_formula(env) ? discount : lesser(discount, price),
                   investment / price);
}

FN Result interest_at_maturity(Env env, double issue, double settlement, double rate, double par,
                               double basis) {
  const Term term = term_of(env, issue, settlement, basis);
  return over_term(term, rate, par, par * rate * accrual_years(env, term));
}

// A note that pays its interest at maturity, per 100 of face value.
typedef struct {
  double repaid;
  double accrued;
  double years_left;
  bool is_valid;
} Note;

// Excel measures all three spans in the year of the first.
FN Note note_of(Env env, double settlement, double maturity, double issue, double rate,
                double basis) {
  const Term left = term_of(env, settlement, maturity, basis);
  const Term whole = term_of(env, issue, maturity, basis);
  const bool open = is_open_formula(env);
  const double year = basis_year(env, whole.start, left.start, left.basis);
  const double past = basis_days(env, whole.start, left.start, left.basis) / year;
  const double life =
      open ? term_years(env, whole) : basis_days(env, whole.start, whole.end, left.basis) / year;
  const Note note = {100 + 100 * rate * life, 100 * rate * past,
                     open ? term_years(env, left) : life - past,
                     left.is_valid && whole.is_valid && whole.start <= left.start && rate >= 0};
  return note;
}

FN Result note_price(Note note, double yield) {
  return unless(!note.is_valid || yield < 0, NUM,
                note.repaid / (1 + note.years_left * yield) - note.accrued);
}

FN Result note_yield(Note note, double price) {
  const double paid = price + note.accrued;
  return unless(!note.is_valid || price <= 0, NUM, (note.repaid - paid) / paid / note.years_left);
}

FN Result maturity_price(Env env, double settlement, double maturity, double issue, double rate,
                         double yield, double basis) {
  return note_price(note_of(env, settlement, maturity, issue, rate, basis), yield);
}

FN Result maturity_yield(Env env, double settlement, double maturity, double issue, double rate,
                         double price, double basis) {
  return note_yield(note_of(env, settlement, maturity, issue, rate, basis), price);
}

// The days of a Treasury bill, which lasts a year at most. LibreOffice counts 30 to a month, and
// includes the day of maturity.
FN Result bill_days(Env env, double settlement, double maturity) {
  const Term term = term_of(env, settlement, maturity, US_30_360);
  const double open = days_360(env, term.start, term.end + 1, 0).number;
  const bool too_long =
      is_open_formula(env) ? open > 360 : term.end > months_later(env, settlement, 12).number;
  return unless(!term.is_valid || too_long, NUM,
                is_open_formula(env) ? open : term.end - term.start);
}

FN Result bill_price(Env env, double settlement, double maturity, double discount) {
  const Result days = bill_days(env, settlement, maturity);
  const double price = 100 * (1 - discount * days.number / 360);
  return unless((days.error != OK) | (discount <= 0) | (price <= 0 && !is_open_formula(env)), NUM,
                price);
}

FN Result bill_yield(Env env, double settlement, double maturity, double price) {
  const Result days = bill_days(env, settlement, maturity);
  return unless((days.error != OK) | (price <= 0), NUM, (100 - price) / price * 360 / days.number);
}

// Past half a year, Excel compounds once, as a bond would: the Treasury's quadratic formula.
FN Result bill_bond_yield(Env env, double settlement, double maturity, double discount) {
  const double days = bill_days(env, settlement, maturity).number;
  const double gain = discount * days / (360 - discount * days);
  const double years = days / greater(days, 365);
  const double compound = 2 * gain / (years + sqrt(fma(2 * years - 1, gain, years * years)));
  return unless(bill_price(env, settlement, maturity, discount).error != OK, NUM,
                (days <= 182 || is_open_formula(env)) ? gain / years : compound);
}
