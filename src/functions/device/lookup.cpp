#include "functions/rows.hpp"
#include "functions/shortcut.hpp"

namespace filldown::kernel {
#include "lookup/hash_probes.cl"
#include "lookup/lookups.cl"
#include "lookup/order_probes.cl"
}  // namespace filldown::kernel

namespace filldown::functions {
namespace {

constexpr Parameter is_sorted = logical("is_sorted").otherwise(1).mode();

// Most searches end at their first slot.
FN double probe_home(kernel::Value key, kernel::Flat table) {
  const kernel::KeyCode code = kernel::code_of_number(key.number, kernel::NUMBER);
  const kernel::u64 at = kernel::home_word(table, code);
  const kernel::u64 mark = kernel::as_ulong(table[at + 1]);
  return unsure_unless(kernel::ends_search(table, at, code), static_cast<int>(mark >> 3));
}

// With a copy of a fixed range that the compiler knows no store to change.
bool column_items(const Block& block) {
  const Window* window = block.operands[1].window;
  if (window == nullptr || window->top_step != 0 || window->end_step != 0 ||
      window->whole.used_columns == 0) {
    return BodyLoop<kernel::column_item>::run(block);
  }
  kernel::Column column = {};
  kernel::Range values = range_at(block.operands[1], 0, column);
  column = values.grid.columns[values.left];
  values.grid.columns = &column;
  values.left = 0;
  const double* const positions = block.operands[0].numbers;
  double* const numbers = block.numbers;
  Tag* const tags = block.tags;
  for (int row = 0, rows = block.rows; row < rows; ++row) {
    Writer<kernel::Value>::put(kernel::column_item(positions[row], values), numbers[row],
                               tags + row);
  }
  return false;
}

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
    with_loop(helper<kernel::column_item>(), column_items),
    helper<kernel::table_item>(),
    helper<kernel::opposite_item>(),
    helper<kernel::indexed_cell>(),
    helper<kernel::indexed_item>(),
    helper<kernel::position_by_type>(),
    helper<kernel::after_arguments>(),

    with_shortcut<probe_home, kernel::probe_number>(helper<kernel::probe_number>()),
    helper<kernel::probe_equal>().narrowed(TagSet::number, "probe_number"),
    helper<kernel::probe_matching>(),
    helper<kernel::probe_or_scan>().with_patterns(),
    helper<kernel::probe_sorted>(),
    helper<kernel::probe_nearest>(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
