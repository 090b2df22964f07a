#include "functions/rows.hpp"

namespace filldown::kernel {
#include "distributions/discrete.cl"
}

namespace filldown::functions {
namespace {

constexpr Parameter trials = number("trials");
constexpr Parameter successes = number("number_s");
constexpr Parameter chance = number("probability_s");
constexpr Parameter cumulative = logical("cumulative");

constexpr Function rows[] = {
    scalar<kernel::binom_dist>("BINOM.DIST", {successes, trials, chance, cumulative},
                               "Binomial distribution")
        .also("BINOMDIST"),
    scalar<kernel::binom_dist_range>(
        "BINOM.DIST.RANGE",
        {trials, chance, successes, number("number_s2").otherwise(kernel::omitted_argument[0])},
        "Binomial probability of a range of successes")
        .also("B"),
    scalar<kernel::binom_inv>(
        "BINOM.INV", {trials, chance, number("alpha")},
        "The fewest successes at which the binomial distribution reaches alpha")
        .also("CRITBINOM"),
    scalar<kernel::negbinom_dist>("NEGBINOM.DIST",
                                  {number("number_f"), successes, chance, cumulative.otherwise(0)},
                                  "Negative binomial distribution")
        .also("NEGBINOMDIST"),
    scalar<kernel::poisson_dist>("POISSON.DIST",
                                 {number("x"), number("mean"), cumulative.otherwise(1)},
                                 "Poisson distribution")
        .also("POISSON"),
    scalar<kernel::hypgeom_dist>(
        "HYPGEOM.DIST",
        {number("sample_s"), number("number_sample"), number("population_s"), number("number_pop"),
         cumulative.otherwise(0)},
        "Hypergeometric distribution")
        .also("HYPGEOMDIST"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
