#include "functions/rows.hpp"

namespace filldown::kernel {
#include "math/arithmetic.cl"
#include "math/rounding.cl"
}  // namespace filldown::kernel

namespace filldown::functions {
namespace {

constexpr Function rows[] = {
    scalar<kernel::absolute>("ABS", {number("number")}, "Absolute value"),
    scalar<kernel::square_root>("SQRT", {number("number")}, "Square root"),
    scalar<kernel::natural_exp>("EXP", {number("number")}, "e to a power"),
    scalar<kernel::natural_log>("LN", {number("number")}, "Natural logarithm"),
    scalar<kernel::power>("POWER", {number("number"), number("power")}, "A number to a power")
        .also("^"),
    scalar<kernel::modulo>("MOD", {number("number"), number("divisor")},
                           "Remainder, with the sign of the divisor"),
    scalar<kernel::round_to_digits>("ROUND", {number("number"), number("digits").otherwise(0)},
                                    "Rounds to a number of digits, halves away from zero"),
    scalar<kernel::round_down_to_whole>("INT", {number("number")}, "Rounds down to a whole number"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
