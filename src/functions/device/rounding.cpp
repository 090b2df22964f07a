#include "functions/rows.hpp"
#include "functions/shortcut.hpp"

namespace filldown::kernel {
#include "math/multiples.cl"
}

namespace filldown::functions {
namespace {

constexpr Parameter digits = number("digits").otherwise(0);
constexpr Parameter mode = number("mode").otherwise(0);
constexpr Parameter step = number("significance");
constexpr Parameter step_or_one = step.otherwise(1).even_if_empty();
// See `step_or_default`.
constexpr Parameter step_by_dialect = step.otherwise(0x1p-1022).even_if_empty();

// For 0 to 7 decimals. Half a unit of a number's 15th digit is between 5e-16 and 5e-15 of it, so
// only a shortfall from the half that lies between those needs to know where that digit is.
FN double round_to_few_digits(double x, double decimals) {
  const kernel::u64 bits = kernel::as_ulong(decimals + 0x1p52);
  const double scale = (bits & 1 ? 1e1 : 1.0) * (bits & 2 ? 1e2 : 1.0) * (bits & 4 ? 1e4 : 1.0);
  const double scaled = kernel::fabs(x) * scale;
  const double whole = kernel::floor(scaled);
  const double short_of_half = 0.5 - (scaled - whole);
  const bool goes_up = short_of_half <= scaled * 4.9e-16;
  const bool goes_down = short_of_half > scaled * 5.1e-15;
  const double rounded = kernel::copysign((whole + (goes_up ? 1.0 : 0.0)) / scale, x) + 0.0;
  const bool is_usual =
      kernel::as_double((bits & 7) | kernel::as_ulong(0x1p52)) - 0x1p52 == decimals;
  return is_usual & (goes_up | goes_down) & (scaled < 1e14) ? rounded : unsure;
}

constexpr Function rows[] = {
    with_loop(
        scalar<kernel::round_to_digits>("ROUND", {number("number"), whole("digits").otherwise(0)},
                                        "Rounds to a number of digits, halves away from zero"),
        ShortcutLoop<round_to_few_digits, kernel::round_to_digits>::run_hoisting_second),
    scalar<kernel::round_down_to_whole>("INT", {number("number")}, "Rounds down to a whole number"),
    scalar<kernel::round_away>("ROUNDUP", {number("number"), digits},
                               "Rounds away from zero to a number of digits"),
    scalar<kernel::round_toward_zero>("ROUNDDOWN", {number("number"), digits},
                                      "Rounds toward zero to a number of digits")
        .also("TRUNC"),
    scalar<kernel::ceiling_by_dialect>("CEILING", {number("number"), step_by_dialect, mode},
                                       "Rounds up to a multiple"),
    scalar<kernel::floor_by_dialect>("FLOOR", {number("number"), step_by_dialect, mode},
                                     "Rounds down to a multiple"),
    scalar<kernel::excel_ceiling>("ECMA.CEILING", {number("number"), step},
                                  "Excel's CEILING, in either dialect")
        .also("CEILING.XCL"),
    scalar<kernel::excel_floor>("FLOOR.XCL", {number("number"), step},
                                "Excel's FLOOR, in either dialect"),
    scalar<kernel::ceiling_math>("CEILING.MATH", {number("number"), step_or_one, mode},
                                 "Rounds up to a multiple, or with a mode away from zero"),
    scalar<kernel::floor_math>("FLOOR.MATH", {number("number"), step_or_one, mode},
                               "Rounds down to a multiple, or with a mode toward zero"),
    scalar<kernel::ceiling_precise>("CEILING.PRECISE", {number("number"), step_or_one},
                                    "Rounds up to a multiple, whatever the signs")
        .also("ISO.CEILING"),
    scalar<kernel::floor_precise>("FLOOR.PRECISE", {number("number"), step_or_one},
                                  "Rounds down to a multiple, whatever the signs"),
    scalar<kernel::nearest_multiple>("MROUND", {strict_number("number"), strict_number("multiple")},
                                     "Rounds to the nearest multiple"),
    scalar<kernel::next_even>("EVEN", {number("number")},
                              "Rounds away from zero to an even number"),
    scalar<kernel::next_odd>("ODD", {number("number")}, "Rounds away from zero to an odd number"),
    scalar<kernel::whole_quotient>("QUOTIENT",
                                   {strict_number("numerator"), strict_number("denominator")},
                                   "The whole part of a quotient"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
