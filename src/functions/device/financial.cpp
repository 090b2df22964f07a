#include "functions/in_step.hpp"
#include "functions/not_empty.hpp"
#include "functions/rows.hpp"
#include "functions/shortcut.hpp"

namespace filldown::kernel {
#include "financial/annuity.cl"
#include "financial/annuity_rate.cl"
#include "financial/cash_flows.cl"
#include "financial/depreciation.cl"
}  // namespace filldown::kernel

namespace filldown::functions {
namespace {

constexpr Parameter rate = number("rate");
constexpr Parameter per = number("per");
constexpr Parameter nper = number("nper");
constexpr Parameter pmt = number("pmt");
constexpr Parameter pv = number("pv");
constexpr Parameter fv = number("fv").otherwise(0);
constexpr Parameter type = number("type").otherwise(0);
constexpr Parameter guess = number("guess").otherwise(0.1).even_if_empty();
constexpr Parameter flows = array("values").joining_areas();
constexpr Parameter cost = number("cost");
constexpr Parameter salvage = number("salvage");
constexpr Parameter life = number("life");
constexpr Parameter factor = number("factor").otherwise(2);

template <auto Body>
consteval Function of_annuity(const char* name, std::initializer_list<Parameter> parameters,
                              const char* summary) {
  return with_loop(scalar<Body>(name, parameters, summary), hoisting_two_of_five<Body>);
}

template <auto Body>
consteval Function cumulative(const char* name, const char* summary) {
  return scalar<Body>(
      name,
      {strict_number("rate"), strict_number("nper"), strict_number("pv"),
       strict_whole("start_period"), strict_whole("end_period"), not_empty(strict_number("type"))},
      summary);
}

template <auto Body>
consteval Function french(const char* name, const char* summary) {
  return scalar<Body>(
      name,
      {strict_number("cost"), strict_number("date_purchased"), strict_number("first_period"),
       strict_number("salvage"), strict_number("period"), strict_number("rate"),
       strict_whole("basis").otherwise(0)},
      summary);
}

bool net_present_values(const Block& block) {
  const auto of_piece = [&](const InStep& amounts, int first, double* __restrict totals) {
    const double* const rates = block.operands[0].numbers + first;
    double growths[InStep::most_rows];
    for (int row = 0; row < amounts.rows; ++row) {
      growths[row] = 1;
      totals[row] = rates[row] == -1 ? unsure : 0;
    }
    for (int i = 0; i < amounts.count; ++i) {
      for (int row = 0; row < amounts.rows; ++row) {
        kernel::add_present_value(rates[row], amounts[i][row], growths + row, totals + row);
      }
    }
  };
  return run_in_step<kernel::net_present_value>(block, 1, block.operand_count, of_piece);
}

// The usual search: from the guess, and for a few steps.
bool periodic_returns(const Block& block) {
  constexpr int most_steps = 12;
  constexpr int width = InStep::most_rows;
  const auto of_piece = [&](const InStep& amounts, int first, double* __restrict rates) {
    double guesses[width] = {};
    for (int row = 0; row < amounts.rows; ++row)
      guesses[row] = block.operands[1].numbers[first + row];
    double forces[width], retreats[width], gaining[width], losing[width], roots[width];  // NOLINT
    for (int row = 0; row < width; ++row) {
      const kernel::ForceSearch search = kernel::start_force_search(kernel::log1p_of(guesses[row]));
      forces[row] = search.force;
      retreats[row] = search.retreat;
      gaining[row] = search.gaining;
      losing[row] = search.losing;
      roots[row] = unsure;
    }
    for (int step = 0, left = width; step < most_steps && left > 0; ++step) {
      double factors[width], discounts[width], sums[4][width] = {};  // NOLINT
      for (int row = 0; row < width; ++row) {
        factors[row] = kernel::exp_of(-forces[row]);
        discounts[row] = 1;
      }
      const auto sums_of = [&](int row) {
        return kernel::Discounted{sums[0][row], sums[1][row], sums[2][row], sums[3][row]};
      };
      for (int i = 0; i < amounts.count; ++i) {
        for (int row = 0; row < width; ++row) {
          const kernel::Discounted more =
              with_flow(sums_of(row), amounts[i][row], discounts[row], i);
          sums[0][row] = more.receipts;
          sums[1][row] = more.outlays;
          sums[2][row] = more.receipt_moment;
          sums[3][row] = more.outlay_moment;
          discounts[row] *= factors[row];
        }
      }
      left = 0;
      for (int row = 0; row < width; ++row) {
        const kernel::ForceSearch search =
            force_step({forces[row], retreats[row], gaining[row], losing[row], 0}, sums_of(row));
        forces[row] = search.force;
        retreats[row] = search.retreat;
        gaining[row] = search.gaining;
        losing[row] = search.losing;
        const double root = roots[row];
        roots[row] = !kernel::is_finite(root) & (search.is_found != 0) ? search.force : root;
        left += kernel::is_finite(roots[row]) ? 0 : 1;
      }
    }
    for (int row = 0; row < amounts.rows; ++row) {
      const double found = kernel::expm1_of(roots[row]);
      rates[row] =
          kernel::is_finite(roots[row]) & (found > -1) & (guesses[row] > -1) ? found : unsure;
    }
  };
  return run_in_step<kernel::periodic_return>(block, 0, 1, of_piece);
}

constexpr Function rows[] = {
    of_annuity<kernel::pmt>("PMT", {rate, nper, pv, fv, type}, "Payment per period of an annuity"),
    of_annuity<kernel::future_value>("FV", {rate, nper, pmt, pv.otherwise(0), type},
                                     "Future value of an annuity"),
    of_annuity<kernel::present_value>("PV", {rate, nper, pmt, fv, type},
                                      "Present value of an annuity"),
    lengthy<kernel::payment_count>("NPER", {rate, pmt, pv, fv, type}, "Periods of an annuity"),
    with_shortcut<kernel::usual_rate, kernel::annuity_rate>(
        scalar<kernel::annuity_rate>("RATE", {nper, pmt, pv, fv, type, guess},
                                     "Interest rate per period of an annuity")
            .approximate()),
    scalar<kernel::interest_payment>("IPMT", {rate, per, nper, pv, fv, type},
                                     "The interest in one payment of an annuity"),
    scalar<kernel::principal_payment>("PPMT", {rate, per, nper, pv, fv, type},
                                      "The principal in one payment of an annuity"),
    cumulative<kernel::cumulative_interest>("CUMIPMT", "The interest in a run of payments"),
    cumulative<kernel::cumulative_principal>("CUMPRINC", "The principal in a run of payments"),
    scalar<kernel::straight_interest>("ISPMT", {rate, per, nper, pv},
                                      "Interest for one period of a loan repaid in equal parts"),

    scalar<kernel::effective_rate>("EFFECT", {strict_number("nominal_rate"), strict_whole("npery")},
                                   "Effective annual interest rate"),
    scalar<kernel::nominal_rate>("NOMINAL", {strict_number("effect_rate"), strict_whole("npery")},
                                 "Nominal annual interest rate"),
    lengthy<kernel::equivalent_rate>("RRI", {nper, pv, number("fv")},
                                     "The rate at which one amount grows to another"),
    scalar<kernel::periods_to_reach>("PDURATION", {rate, pv, number("fv")},
                                     "The periods in which one amount grows to another"),
    scalar<kernel::scheduled_value>("FVSCHEDULE", {strict_number("principal"), array("schedule")},
                                    "Future value under a series of rates"),
    scalar<kernel::decimal_price>("DOLLARDE",
                                  {strict_number("fractional_dollar"), strict_whole("fraction")},
                                  "A price quoted in fractions, as a decimal"),
    scalar<kernel::fractional_price>("DOLLARFR",
                                     {strict_number("decimal_dollar"), strict_whole("fraction")},
                                     "A decimal price, quoted in fractions"),

    with_loop(scalar<kernel::net_present_value>("NPV", {rate, numbers("value")},
                                                "Net present value of periodic cash flows"),
              net_present_values)
        .repeats(),
    with_loop(scalar<kernel::periodic_return>("IRR", {flows, guess},
                                              "Internal rate of return of periodic cash flows"),
              periodic_returns)
        .approximate(),
    scalar<kernel::modified_return>("MIRR",
                                    {flows, number("finance_rate"), number("reinvest_rate")},
                                    "Rate of return, with rates for financing and reinvesting"),
    scalar<kernel::dated_present_value>("XNPV",
                                        {strict_number("rate"), array("values"), array("dates")},
                                        "Net present value of dated cash flows"),
    scalar<kernel::dated_return>(
        "XIRR",
        {array("values"), array("dates"), strict_number("guess").otherwise(0.1).even_if_empty()},
        "Internal rate of return of dated cash flows")
        .approximate(),

    scalar<kernel::straight_line>("SLN", {cost, salvage, life}, "Straight-line depreciation"),
    scalar<kernel::sum_of_years_digits>("SYD", {cost, salvage, life, per},
                                        "Sum-of-years'-digits depreciation"),
    scalar<kernel::fixed_declining>(
        "DB", {cost, salvage, life, number("period"), whole("month").otherwise(12)},
        "Fixed-declining-balance depreciation"),
    scalar<kernel::double_declining>("DDB", {cost, salvage, life, number("period"), factor},
                                     "Declining-balance depreciation"),
    scalar<kernel::variable_declining>(
        "VDB",
        {cost, salvage, life, number("start_period"), number("end_period"), factor,
         logical("no_switch").otherwise(0)},
        "Declining-balance depreciation over any span, switching to a straight line"),
    french<kernel::french_linear>("AMORLINC", "French straight-line depreciation"),
    french<kernel::french_degressive>("AMORDEGRC", "French declining-balance depreciation"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
