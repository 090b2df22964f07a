#include "functions/rows.hpp"

namespace filldown::kernel {
#include "information/predicates.cl"
}

namespace filldown::functions {
namespace {

constexpr Function rows[] = {
    scalar<kernel::logical_true>("TRUE", {}, "The value TRUE"),
    scalar<kernel::logical_false>("FALSE", {}, "The value FALSE"),
    scalar<kernel::logical_not>("NOT", {logical("logical")}, "The opposite of a condition"),
    scalar<kernel::not_available>("NA", {}, "The error #N/A"),
    scalar<kernel::is_error>("ISERROR", {value("value")}, "Whether a value is an error").catches(),
    scalar<kernel::is_na>("ISNA", {value("value")}, "Whether a value is #N/A").catches(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
