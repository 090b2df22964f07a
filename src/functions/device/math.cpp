#include "functions/rows.hpp"

namespace filldown::kernel {
#include "math/arithmetic.cl"
#include "math/series.cl"
}  // namespace filldown::kernel

namespace filldown::functions {
namespace {

constexpr Function rows[] = {
    scalar<kernel::absolute>("ABS", {number("number")}, "Absolute value"),
    scalar<kernel::square_root>("SQRT", {number("number")}, "Square root"),
    scalar<kernel::natural_exp>("EXP", {number("number")}, "e to a power"),
    scalar<kernel::natural_log>("LN", {number("number")}, "Natural logarithm"),
    lengthy<kernel::power>("POWER", {number("number"), number("power")}, "A number to a power")
        .also("^"),
    scalar<kernel::modulo>("MOD", {number("number"), number("divisor")},
                           "Remainder, with the sign of the divisor"),
    scalar<kernel::signum>("SIGN", {number("number")}, "1, 0 or -1, by the sign of a number"),
    scalar<kernel::common_log>("LOG10", {number("number")}, "Logarithm to base 10"),
    scalar<kernel::log_to_base>("LOG", {number("number"), number("base").otherwise(10)},
                                "Logarithm to a base"),
    scalar<kernel::series_sum>(
        "SERIESSUM",
        {strict_number("x"), strict_number("n"), strict_number("m"), array("coefficients")},
        "Sum of a power series"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
