#include "functions/rows.hpp"

namespace filldown::kernel {
#include "statistics/conditional.cl"
}

namespace filldown::functions {
namespace {

constexpr Function rows[] = {
    scalar<kernel::count_if>("COUNTIF", {range("range"), criterion("criterion")},
                             "How many cells meet a criterion")
        .catches()
        .with_patterns(),

    helper<kernel::plain_relation>().catches(),
    helper<kernel::plain_operand>().catches().giving(TagSet::number | TagSet::boolean |
                                                     TagSet::error),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
