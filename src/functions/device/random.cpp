#include "functions/rows.hpp"

namespace filldown::kernel {
#include "math/random.cl"
}

namespace filldown::functions {
namespace {

constexpr Parameter stream = supplied(Kind::stream);
constexpr Parameter own_row = supplied(Kind::own_row);
constexpr Parameter own_column = supplied(Kind::own_column);

constexpr Function rows[] = {
    scalar<kernel::random_unit>("RAND", {stream, own_row, own_column},
                                "A random number between 0 and 1"),
    scalar<kernel::random_between>(
        "RANDBETWEEN", {strict_number("bottom"), strict_number("top"), stream, own_row, own_column},
        "A random whole number, bounds included"),
    helper<kernel::scenario_stream>(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
