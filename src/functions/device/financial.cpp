#include "functions/rows.hpp"

namespace filldown::kernel {
#include "financial/annuity.cl"
}

namespace filldown::functions {
namespace {

constexpr Function rows[] = {
    scalar<kernel::pmt>("PMT",
                        {number("rate"), number("nper"), number("pv"), number("fv").otherwise(0),
                         number("type").otherwise(0)},
                        "Payment per period of an annuity"),
    scalar<kernel::annuity_rate>(
        "RATE",
        {number("nper"), number("pmt"), number("pv"), number("fv").otherwise(0),
         number("type").otherwise(0), number("guess").otherwise(0.1).even_if_empty()},
        "Interest rate per period of an annuity"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
