#include "base/prefetch.hpp"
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
// With this many keys or rows, reads at random miss the caches.
constexpr int fewest_uncached = 1 << 15;
// As many as one word has bits.
constexpr int piece_rows = 8 * sizeof(kernel::u64);

// `kernel::probe_number`, for a piece of a block. All open searches take each step together, so a
// collision costs no branch of its own.
void probe_piece(kernel::Flat table, const double* keys, double* __restrict positions, int count) {
  const auto code = [&](auto row) { return kernel::code_of_number(keys[row], kernel::NUMBER); };
  kernel::u64 words[piece_rows];
  for (int row = 0; row < count; ++row) words[row] = kernel::home_word(table, code(row));
  // Copying each first slot whole is faster than gathering its halves.
  double slots[2 * piece_rows];
  for (std::ptrdiff_t row = 0; row < count; ++row) {
    __builtin_memcpy(slots + 2 * row, table + words[row], 2 * sizeof(double));
  }
  kernel::u64 open = 0;  // A bit for each row whose search goes on.
  for (kernel::u64 row = 0, end = count; row < end; ++row) {
    positions[row] = kernel::position_at_word(slots, 2 * row);
    open |= kernel::u64{!kernel::ends_search(slots, 2 * row, code(row))} << row;
  }
  while (open != 0) {
    for (kernel::u64 rest = open; rest != 0; rest &= rest - 1) {
      const int row = __builtin_ctzll(rest);
      words[row] = kernel::next_word(table, words[row]);
      positions[row] = kernel::position_at_word(table, words[row]);
      open ^= kernel::u64{kernel::ends_search(table, words[row], code(row))} << row;
    }
  }
}

void probe_dense(kernel::Flat table, const double* keys, double* __restrict positions, int count) {
  for (int row = 0; row < count; ++row)
    positions[row] = kernel::dense_key_position(table, keys[row]);
}

bool probe_numbers(const Block& block) {
  const kernel::Flat table = block.operands[1].numbers;
  const double* const keys = block.operands[0].numbers;
  if (kernel::is_dense_type(table, kernel::NUMBER)) {
    probe_dense(table, keys, block.numbers, block.rows);
    return false;
  }
  for (int first = 0; first < block.rows; first += piece_rows) {
    probe_piece(table, keys + first, block.numbers + first,
                kernel::clamped(block.rows - first, 0, piece_rows));
  }
  return false;
}

// Among a few ascending numbers, to count those that are no greater takes no branch. False if there
// are more, or something is no number.
bool count_few_keys(const Block& block, const Window& window) {
  constexpr int most_keys = 24;
  const kernel::KeyLine line =
      kernel::key_line(window.whole, static_cast<int>(block.operands[2].numbers[0]));
  if (line.length > most_keys || window.top_step != 0 || window.end_step != 0) return false;
  const Lane& keys = block.operands[0];
  std::uint8_t tags = 0;
  for (int i = 0; i < line.length; ++i) tags |= kernel::key_at(line, i).tag;
  for (int row = 0; row < block.rows; ++row) tags |= static_cast<std::uint8_t>(keys.tags[row]);
  if (tags != kernel::NUMBER) return false;
  double* __restrict const positions = block.numbers;
  const double* const wanted = keys.numbers;
  const int rows = block.rows;
  for (int row = 0; row < rows; ++row) positions[row] = 0;
  for (int i = 0; i < line.length; ++i) {
    const double key = kernel::key_at(line, i).number;
    for (int row = 0; row < rows; ++row) positions[row] += key <= wanted[row] ? 1 : 0;
  }
  return true;
}

// `kernel::probe_sorted`, after asking for the part of the guide and of the keys that each row
// reads.
bool probe_sorted_keys(const Block& block) {
  const kernel::Flat guide = block.operands[6].numbers;
  const Window* const window = block.operands[1].window;
  if (window != nullptr && guide[kernel::KEY_GUIDE_BUCKETS] != 0 &&
      count_few_keys(block, *window)) {
    return false;
  }
  if (window != nullptr && guide[kernel::KEY_GUIDE_BUCKETS] >= fewest_uncached) {
    const kernel::Range& table = window->whole;
    const double* const keys = table.grid.columns[table.left].numbers + table.top;
    const auto start = [&](int row) {
      const Lane& key = block.operands[0];
      const double x = key.tags[row] == Tag::number ? key.numbers[row] : 0;
      return guide + kernel::KEY_GUIDE_STARTS + kernel::key_guide_bucket(guide, x);
    };
    for (int row = 0; row < block.rows; ++row) prefetch(start(row));
    for (int row = 0; row < block.rows; ++row) prefetch(keys + static_cast<int>(*start(row)));
  }
  return BodyLoop<kernel::probe_sorted>::run(block);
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
  // Usually every key was found, beside a number.
  const int height = kernel::clamped(column.rows - values.top, 0, values.used_rows);
  std::int64_t misses = 0;
  for (int row = 0; row < block.rows; ++row) {
    misses += (positions[row] >= 1) & (positions[row] <= height) ? 0 : 1;
  }
  std::uint8_t seen = column.tags != nullptr && height > block.rows ? 1 : 0;
  for (int i = 0; column.tags != nullptr && height <= block.rows && i < height; ++i) {
    seen |= static_cast<std::uint8_t>(column.tags[values.top + i]);
  }
  if (misses == 0 && seen == kernel::NUMBER) {
    const double* const items = column.numbers + values.top;
    for (int row = 0, rows = block.rows; row < rows; ++row) {
      numbers[row] = items[static_cast<int>(positions[row]) - 1];
    }
    __builtin_memset(tags, kernel::NUMBER, block.rows);
    return false;
  }
  for (int row = 0, rows = block.rows; row < rows; ++row) {
    Writer<kernel::Value>::put(kernel::column_item(positions[row], values), numbers[row],
                               tags + row);
  }
  return false;
}

// `kernel::table_item`, after asking for the cell that each row reads in a tall table.
bool table_items(const Block& block) {
  const Window* const window = block.operands[1].window;
  if (window != nullptr && window->top_step == 0 && window->whole.used_rows >= fewest_uncached &&
      static_cast<int>(block.operands[2].numbers[0]) != kernel::KEYS_IN_ROW) {
    const kernel::Range& table = window->whole;
    for (int row = 0; row < block.rows; ++row) {
      const double position = block.operands[0].numbers[row];
      const double which = block.operands[3].numbers[row];
      if (!(which >= 1 && which <= table.used_columns)) continue;
      const kernel::Column& column = table.grid.columns[table.left + static_cast<int>(which) - 1];
      if (position >= 1 && position <= column.rows - table.top) {
        prefetch(column.numbers + table.top + static_cast<int>(position) - 1);
      }
    }
  }
  return BodyLoop<kernel::table_item>::run(block);
}

constexpr Function rows[] = {
    scalar<kernel::vertical_lookup>(
        "VLOOKUP", {value("key"), array("table").table(), whole("column"), is_sorted},
        "A cell of the row that has a key in the first column of a table")
        .with_patterns()
        .by(Search{Search::Form::table, kernel::KEYS_IN_COLUMN, BodyId::horizontal_lookup}),
    scalar<kernel::horizontal_lookup>(
        "HLOOKUP", {value("key"), array("table").table(), whole("row"), is_sorted},
        "A cell of the column that has a key in the first row of a table")
        .with_patterns()
        .by(Search{Search::Form::table, kernel::KEYS_IN_ROW, BodyId::vertical_lookup}),
    scalar<kernel::vector_lookup>("LOOKUP",
                                  {value("key"), array("keys"), array("results").optional()},
                                  "The result for the last of some sorted keys that is not greater")
        .repeats()
        .by(Search{Search::Form::vector, kernel::KEYS_ON_LONGER_SIDE}),
    scalar<kernel::match_position>(
        "MATCH", {value("key"), array("keys").table(), number("type").otherwise(1).mode()},
        "The position of a key in a row or a column")
        .giving_whole_numbers()
        .with_patterns()
        .by(Search{Search::Form::position, kernel::KEYS_IN_VECTOR}),
    scalar<kernel::found_position>(
        "XMATCH",
        {value("key"), array("keys"), whole("match_mode").otherwise(0).mode(),
         whole("search_mode").otherwise(1).even_if_empty().mode()},
        "The position of a key, of the nearest one or of a pattern, from either end")
        .giving_whole_numbers()
        .from_parts({BodyId::find_extended}),

    helper<kernel::find_extended>().with_patterns().by(
        Search{Search::Form::extended, kernel::KEYS_IN_VECTOR}),
    helper<kernel::find_equal>().with_patterns(),
    helper<kernel::find_sorted>(),
    helper<kernel::find_by_halves>(),
    helper<kernel::classic_key>().identity_on(TagSet::any - TagSet::blank),
    helper<kernel::position_in_vector>(),
    helper<kernel::vector_item>(),
    with_loop(helper<kernel::column_item>(), column_items),
    with_loop(helper<kernel::table_item>(), table_items),
    helper<kernel::opposite_item>(),
    helper<kernel::indexed_cell>(),
    helper<kernel::indexed_item>(),
    helper<kernel::position_by_type>(),
    helper<kernel::after_arguments>(),

    with_loop(helper<kernel::probe_number>(), probe_numbers),
    helper<kernel::probe_equal>().narrowed(TagSet::number, BodyId::probe_number),
    helper<kernel::probe_matching>(),
    helper<kernel::probe_or_scan>().with_patterns(),
    with_loop(helper<kernel::probe_sorted>(), probe_sorted_keys),
    helper<kernel::probe_nearest>(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
