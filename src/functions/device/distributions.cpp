#include "functions/rows.hpp"

namespace filldown::kernel {
#include "math/error_function.cl"
}

namespace filldown::functions {
namespace {

constexpr Function rows[] = {
    scalar<kernel::normal_cdf>("NORMSDIST", {number("z")}, "Standard normal distribution function"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
