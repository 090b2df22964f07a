#include "functions/rows.hpp"

namespace filldown::kernel {
#include "statistics/paired.cl"
#include "statistics/spread.cl"
}  // namespace filldown::kernel

namespace filldown::functions {
namespace {

template <auto Body>
consteval Function of_numbers(const char* name, const char* summary) {
  return scalar<Body>(name, {numbers("number")}, summary)
      .repeats()
      .reducing(Reduction::numbers)
      .from_parts({BodyId::deviations_of, BodyId::count_of});
}

template <auto Body>
consteval Function of_values(const char* name, const char* summary) {
  return of_numbers<Body>(name, summary).from_parts({BodyId::deviations_a_of, BodyId::filled_of});
}

template <auto Body>
consteval Function of_pairs(const char* name, const char* summary) {
  return scalar<Body>(name, {array("array1"), array("array2")}, summary)
      .reducing(Reduction::numbers);
}

template <auto Body>
consteval Function of_line(const char* name, const char* summary) {
  return scalar<Body>(name, {array("known_ys"), array("known_xs")}, summary)
      .reducing(Reduction::numbers);
}

using enum ScatterField;

constexpr Function rows[] = {
    of_numbers<kernel::devsq>("DEVSQ", "The sum of squared deviations from the mean"),
    of_numbers<kernel::sample_variance>("VAR.S", "The variance of a sample").also("VAR"),
    of_numbers<kernel::population_variance>("VAR.P", "The variance of a population").also("VARP"),
    of_numbers<kernel::sample_deviation>("STDEV.S", "The standard deviation of a sample")
        .also("STDEV"),
    of_numbers<kernel::population_deviation>("STDEV.P", "The standard deviation of a population")
        .also("STDEVP"),
    of_values<kernel::sample_variance>("VARA", "VAR.S, with text as 0 and booleans as numbers"),
    of_values<kernel::population_variance>("VARPA",
                                           "VAR.P, with text as 0 and booleans as numbers"),
    of_values<kernel::sample_deviation>("STDEVA",
                                        "STDEV.S, with text as 0 and booleans as numbers"),
    of_values<kernel::population_deviation>("STDEVPA",
                                            "STDEV.P, with text as 0 and booleans as numbers"),

    scalar<kernel::sum_product>("SUMPRODUCT", {array("array")},
                                "The sum of the products of corresponding cells")
        .repeats()
        .reducing(Reduction::sum)
        .by(Products{}),
    of_pairs<kernel::sum_x2_minus_y2>("SUMX2MY2", "The sum of the differences of squares"),
    of_pairs<kernel::sum_x2_plus_y2>("SUMX2PY2", "The sum of the sums of squares"),
    of_pairs<kernel::sum_x_minus_y_2>("SUMXMY2", "The sum of the squares of differences"),
    of_pairs<kernel::population_covariance>("COVARIANCE.P", "The covariance of a population")
        .by(Fit{BodyId::population_covariance_from, {xy, count}})
        .also("COVAR"),
    of_pairs<kernel::sample_covariance>("COVARIANCE.S", "The covariance of a sample")
        .by(Fit{BodyId::sample_covariance_from, {xy, count}}),
    of_pairs<kernel::correlation>("CORREL", "Pearson's correlation coefficient")
        .by(Fit{BodyId::correlation_from, {xy, xx, yy}})
        .also("PEARSON"),
    of_line<kernel::r_squared>("RSQ", "The square of the correlation coefficient")
        .by(Fit{BodyId::r_squared_from, {xy, xx, yy}}),
    of_line<kernel::line_slope>("SLOPE", "The slope of the least-squares line")
        .by(Fit{BodyId::slope_from, {xy, xx}}),
    of_line<kernel::line_intercept>("INTERCEPT", "The value of the least-squares line at 0")
        .by(Fit{BodyId::intercept_from, {xy, xx, x_mean, y_mean}}),
    of_line<kernel::line_standard_error>("STEYX", "The standard error of the least-squares line")
        .by(Fit{BodyId::standard_error_from, {xy, xx, yy, count}}),
    scalar<kernel::line_forecast>("FORECAST.LINEAR",
                                  {number("x"), array("known_ys"), array("known_xs")},
                                  "The value of the least-squares line at x")
        .reducing(Reduction::numbers)
        .by(Fit{BodyId::forecast_from, {xy, xx, x_mean, y_mean}})
        .also("FORECAST"),

    helper<kernel::deviations_of>().by(Deviations{}),
    helper<kernel::deviations_a_of>().by(Deviations{.is_inclusive = true}),

    helper<kernel::first_number>().catches(),
    helper<kernel::plus_offset>().narrowed(TagSet::number | TagSet::error,
                                           BodyId::plus_plain_offset),
    helper<kernel::plus_plain_offset>(),
    helper<kernel::centre_from>(),
    helper<kernel::plus_deviations>().narrowed(TagSet::number | TagSet::error,
                                               BodyId::plus_plain_deviations),
    helper<kernel::plus_plain_deviations>(),
    helper<kernel::if_paired>().catches().giving(TagSet::number | TagSet::blank),
    helper<kernel::after_cell>(),

    helper<kernel::scatter_field>().giving(TagSet::number | TagSet::error),
    helper<kernel::population_covariance_from>(),
    helper<kernel::sample_covariance_from>(),
    helper<kernel::correlation_from>(),
    helper<kernel::r_squared_from>(),
    helper<kernel::slope_from>(),
    helper<kernel::forecast_from>(),
    helper<kernel::intercept_from>(),
    helper<kernel::standard_error_from>(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
