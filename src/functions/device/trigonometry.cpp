#include "functions/rows.hpp"

namespace filldown::kernel {
#include "math/hyperbolic.cl"
}

namespace filldown::functions {
namespace {

constexpr Function rows[] = {
    scalar<kernel::constant_pi>("PI", {}, "The number pi"),
    scalar<kernel::root_of_pi_times>("SQRTPI", {strict_number("number")},
                                     "Square root of a multiple of pi"),
    scalar<kernel::to_degrees>("DEGREES", {number("angle")}, "Radians as degrees"),
    scalar<kernel::to_radians>("RADIANS", {number("angle")}, "Degrees as radians"),
    scalar<kernel::sine_of>("SIN", {number("angle")}, "Sine"),
    scalar<kernel::cosine_of>("COS", {number("angle")}, "Cosine"),
    scalar<kernel::tangent_of>("TAN", {number("angle")}, "Tangent"),
    scalar<kernel::cotangent_of>("COT", {number("angle")}, "Cotangent"),
    scalar<kernel::secant_of>("SEC", {number("angle")}, "Secant"),
    scalar<kernel::cosecant_of>("CSC", {number("angle")}, "Cosecant"),
    scalar<kernel::arcsine_of>("ASIN", {number("number")}, "Inverse sine"),
    scalar<kernel::arccosine_of>("ACOS", {number("number")}, "Inverse cosine"),
    scalar<kernel::arctangent_of>("ATAN", {number("number")}, "Inverse tangent"),
    scalar<kernel::arccotangent_of>("ACOT", {number("number")}, "Inverse cotangent"),
    scalar<kernel::polar_angle>("ATAN2", {number("x"), number("y")},
                                "The angle of a point, from -pi to pi"),
    scalar<kernel::sinh_of>("SINH", {number("number")}, "Hyperbolic sine"),
    scalar<kernel::cosh_of>("COSH", {number("number")}, "Hyperbolic cosine"),
    scalar<kernel::tanh_of>("TANH", {number("number")}, "Hyperbolic tangent"),
    scalar<kernel::coth_of>("COTH", {number("number")}, "Hyperbolic cotangent"),
    scalar<kernel::sech_of>("SECH", {number("number")}, "Hyperbolic secant"),
    scalar<kernel::csch_of>("CSCH", {number("number")}, "Hyperbolic cosecant"),
    scalar<kernel::asinh_of>("ASINH", {number("number")}, "Inverse hyperbolic sine"),
    scalar<kernel::acosh_of>("ACOSH", {number("number")}, "Inverse hyperbolic cosine"),
    scalar<kernel::atanh_of>("ATANH", {number("number")}, "Inverse hyperbolic tangent"),
    scalar<kernel::acoth_of>("ACOTH", {number("number")}, "Inverse hyperbolic cotangent"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
