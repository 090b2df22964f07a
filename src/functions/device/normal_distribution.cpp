#include "functions/rows.hpp"
#include "functions/shortcut.hpp"

namespace filldown::kernel {
#include "distributions/normal.cl"
#include "math/hyperbolic.cl"
}  // namespace filldown::kernel

namespace filldown::functions {
namespace {

constexpr Parameter cumulative = logical("cumulative").otherwise(1);

// Six probabilities in seven need no logarithm.
FN double central_norm_inv(kernel::Env /*env*/, double p, double mean, double deviation) {
  const double q = p - 0.5;
  const double inside = kernel::probit_inside(q);
  const kernel::Ratio centre = kernel::probit_centre(inside);
  const double x = __builtin_fma(q * centre.base / centre.top, deviation, mean);
  return (inside >= 0) & (deviation > 0) ? x : unsure;
}

bool norm_invs(const Block& block) {
  return ShortcutLoop<central_norm_inv, kernel::norm_inv>::run_packed(block);
}

FN double central_norm_s_inv(kernel::Env env, double p) { return central_norm_inv(env, p, 0, 1); }

bool norm_s_invs(const Block& block) {
  return ShortcutLoop<central_norm_s_inv, kernel::norm_s_inv>::run_packed(block);
}

constexpr Function rows[] = {
    lengthy<kernel::normal_cdf>("NORMSDIST", {number("z")},
                                "Standard normal distribution function"),
    lengthy<kernel::norm_s_dist>("NORM.S.DIST", {number("z"), logical("cumulative")},
                                 "Standard normal distribution"),
    with_loop(scalar<kernel::norm_s_inv>("NORM.S.INV", {number("probability")},
                                         "Inverse of the standard normal distribution"),
              norm_s_invs)
        .also("NORMSINV"),
    lengthy<kernel::norm_dist>("NORM.DIST",
                               {number("x"), number("mean"), number("standard_dev"), cumulative},
                               "Normal distribution")
        .also("NORMDIST"),
    with_loop(scalar<kernel::norm_inv>(
                  "NORM.INV", {number("probability"), number("mean"), number("standard_dev")},
                  "Inverse of the normal distribution"),
              norm_invs)
        .also("NORMINV"),
    lengthy<kernel::lognorm_dist>(
        "LOGNORM.DIST",
        {number("x"), number("mean").otherwise(0), number("standard_dev").otherwise(1), cumulative},
        "Lognormal distribution")
        .also("LOGNORMDIST"),
    scalar<kernel::lognorm_inv>(
        "LOGNORM.INV",
        {number("probability"), number("mean").otherwise(0), number("standard_dev").otherwise(1)},
        "Inverse of the lognormal distribution")
        .also("LOGINV"),
    scalar<kernel::normal_density>("PHI", {number("x")}, "Standard normal density"),
    scalar<kernel::normal_from_centre>("GAUSS", {number("z")},
                                       "Standard normal probability between 0 and z"),
    scalar<kernel::standardize>("STANDARDIZE",
                                {number("x"), number("mean"), number("standard_dev")},
                                "Distance from the mean, in standard deviations"),
    scalar<kernel::confidence_norm>("CONFIDENCE.NORM",
                                    {number("alpha"), number("standard_dev"), number("size")},
                                    "Half the width of a normal confidence interval for a mean")
        .also("CONFIDENCE"),
    scalar<kernel::atanh_of>("FISHER", {number("x")}, "Fisher transformation"),
    scalar<kernel::tanh_of>("FISHERINV", {number("y")}, "Inverse of the Fisher transformation"),
    scalar<kernel::erf_between>(
        "ERF",
        {strict_number("lower_limit"),
         strict_number("upper_limit").otherwise(kernel::omitted_argument[0])},
        "Error function, up to a limit or between two"),
    scalar<kernel::erf_of>("ERF.PRECISE", {strict_number("x")}, "Error function"),
    scalar<kernel::erfc_of>("ERFC", {strict_number("x")}, "Complementary error function")
        .also("ERFC.PRECISE"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
