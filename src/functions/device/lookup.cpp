#include "functions/rows.hpp"

namespace filldown::kernel {
#include "lookup/hash_probes.cl"
#include "lookup/lookups.cl"
#include "lookup/order_probes.cl"
}  // namespace filldown::kernel

namespace filldown::functions {
namespace {

constexpr Parameter is_sorted = logical("is_sorted").otherwise(1).mode();

constexpr Function rows[] = {
    scalar<kernel::vertical_lookup>(
        "VLOOKUP", {value("key"), array("table"), number("column"), is_sorted},
        "A cell of the row that has a key in the first column of a table")
        .with_patterns(),
    scalar<kernel::horizontal_lookup>(
        "HLOOKUP", {value("key"), array("table"), number("row"), is_sorted},
        "A cell of the column that has a key in the first row of a table")
        .with_patterns(),
    scalar<kernel::vector_lookup>("LOOKUP",
                                  {value("key"), array("keys"), array("results").optional()},
                                  "The result for the last of some sorted keys that is not greater")
        .repeats(),
    scalar<kernel::match_position>(
        "MATCH", {value("key"), array("keys"), number("type").otherwise(1).mode()},
        "The position of a key in a row or a column")
        .with_patterns(),
    scalar<kernel::found_position>(
        "XMATCH",
        {value("key"), array("keys"), number("match_mode").otherwise(0).mode(),
         number("search_mode").otherwise(1).even_if_empty().mode()},
        "The position of a key, of the nearest one or of a pattern, from either end")
        .from_parts({"find_extended"}),

    helper<kernel::find_extended>().with_patterns(),
    helper<kernel::find_equal>().with_patterns(),
    helper<kernel::find_sorted>(),
    helper<kernel::find_by_halves>(),
    helper<kernel::classic_key>().identity_on(TagSet::any - TagSet::blank),
    helper<kernel::position_in_vector>(),
    helper<kernel::vector_item>(),
    helper<kernel::column_item>(),
    helper<kernel::table_item>(),
    helper<kernel::opposite_item>(),
    helper<kernel::indexed_cell>(),
    helper<kernel::indexed_item>(),
    helper<kernel::position_by_type>(),
    helper<kernel::after_arguments>(),

    helper<kernel::probe_number>(),
    helper<kernel::probe_equal>().narrowed(TagSet::number, "probe_number"),
    helper<kernel::probe_matching>(),
    helper<kernel::probe_or_scan>().with_patterns(),
    helper<kernel::probe_sorted>(),
    helper<kernel::probe_nearest>(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
