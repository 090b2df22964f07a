#include "functions/rows.hpp"

namespace filldown::kernel {
#include "statistics/shape.cl"
#include "statistics/significance.cl"
}  // namespace filldown::kernel

namespace filldown::functions {
namespace {

template <auto Body>
consteval Function of_sample(const char* name, const char* summary) {
  return scalar<Body>(name, {numbers("number")}, summary).repeats().reducing(Reduction::numbers);
}

constexpr Function rows[] = {
    of_sample<kernel::sample_skewness>("SKEW", "The skewness of a sample"),
    of_sample<kernel::population_skewness>("SKEW.P", "The skewness of a population"),
    of_sample<kernel::sample_kurtosis>("KURT", "The excess kurtosis of a sample"),
    of_sample<kernel::mean_deviation>("AVEDEV", "The mean distance from the mean"),
    of_sample<kernel::geometric_mean>("GEOMEAN", "The geometric mean"),
    of_sample<kernel::harmonic_mean>("HARMEAN", "The harmonic mean"),

    scalar<kernel::t_test>("T.TEST",
                           {array("array1"), array("array2"), number("tails"), number("type")},
                           "The p-value of Student's t test")
        .also("TTEST"),
    scalar<kernel::f_test>("F.TEST", {array("array1"), array("array2")},
                           "The two-tailed p-value of the F test for equal variances")
        .also("FTEST"),
    scalar<kernel::z_test>(
        "Z.TEST",
        {array("array"), number("x"), number("sigma").otherwise(kernel::omitted_argument[0])},
        "The one-tailed p-value of the z test")
        .also("ZTEST"),
    scalar<kernel::chisq_test>("CHISQ.TEST", {array("actual_range"), array("expected_range")},
                               "The p-value of the chi-square test")
        .also("CHITEST"),
    scalar<kernel::probability_between>(
        "PROB",
        {array("x_range"), array("prob_range"), number("lower_limit"),
         number("upper_limit").otherwise(kernel::omitted_argument[0])},
        "The probability of the values between two limits"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
