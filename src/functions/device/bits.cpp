#include "functions/rows.hpp"

namespace filldown::kernel {
#include "math/bits.cl"
}

namespace filldown::functions {
namespace {

constexpr Function rows[] = {
    scalar<kernel::bitwise_and>("BITAND", {number("number1"), number("number2")},
                                "The bits that are set in both numbers"),
    scalar<kernel::bitwise_or>("BITOR", {number("number1"), number("number2")},
                               "The bits that are set in either number"),
    scalar<kernel::bitwise_xor>("BITXOR", {number("number1"), number("number2")},
                                "The bits that are set in just one of two numbers"),
    scalar<kernel::bits_shifted_left>("BITLSHIFT", {number("number"), number("shift_amount")},
                                      "Shifts bits to the left"),
    scalar<kernel::bits_shifted_right>("BITRSHIFT", {number("number"), number("shift_amount")},
                                       "Shifts bits to the right"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
