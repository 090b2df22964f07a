// Functions that select or order the rows or columns of an array by their values.
#include <algorithm>
#include <numeric>
#include <vector>

#include "functions/general.hpp"
#include "functions/rows.hpp"
#include "functions/sort_order.hpp"

namespace filldown::functions {
namespace {

// An array as a list of rows, or of columns.
struct Lines {
  Array cells;
  bool are_columns;

  int count() const { return are_columns ? cells.columns() : cells.rows(); }
  int length() const { return are_columns ? cells.rows() : cells.columns(); }
  Value at(int line, int place) const {
    return are_columns ? cells.at(place, line) : cells.at(line, place);
  }

  Operand select(const Arguments& args, const std::vector<int>& lines) const {
    const std::int64_t count = std::ssize(lines);
    return args.make_array(are_columns ? length() : count, are_columns ? count : length(),
                           [&](int row, int column) {
                             return are_columns ? at(lines[column], row) : at(lines[row], column);
                           });
  }
};

struct Key {
  Lines lines;
  int place;
  bool descending = false;
};

class Ordering {
 public:
  Ordering(Arguments& args, std::vector<Key> keys)
      : env_(args.context().env()), keys_(std::move(keys)) {
    env_.dialect &= ~kernel::CASE_SENSITIVE;
  }

  bool operator()(int a, int b) const {
    for (const Key& key : keys_) {
      const int order =
          sort_order(env_, key.lines.at(a, key.place), key.lines.at(b, key.place), key.descending);
      if (order != 0) return order < 0;
    }
    return false;
  }

  std::vector<int> sorted(int count) const {
    std::vector<int> lines(count);
    std::iota(lines.begin(), lines.end(), 0);
    std::stable_sort(lines.begin(), lines.end(), [this](int a, int b) { return (*this)(a, b); });
    return lines;
  }

 private:
  kernel::Env env_;
  std::vector<Key> keys_;
};

int whole_number(Arguments& args, Value value) {
  const Value converted = args.context().coerce(Kind::whole, value);
  if (converted.tag == Tag::error) args.fail(converted.error());
  return static_cast<int>(std::clamp(converted.number, -1e9, 1e9));
}

bool is_descending(Arguments& args, Value order) {
  const int direction = whole_number(args, order);
  if (std::abs(direction) != 1) args.fail(Error::value);
  return direction < 0;
}

Operand sort(Arguments& args) {
  const Lines lines = {args.array(0), args.logical(3)};
  const Array first(Value::of_number(1));
  const Array places = args.has(1) ? args.array(1) : first;
  const Array orders = args.has(2) ? args.array(2) : first;
  if (lines.cells.size() > args.limits().array_cells) return Error::num;
  if (orders.size() > 1 && orders.size() != places.size()) return Error::value;
  std::vector<Key> keys;
  for (std::int64_t i = 0; i < places.size() && !args.failure(); ++i) {
    const int place = whole_number(args, places[i]);
    if (place < 1 || place > lines.length() || i >= max_columns) args.fail(Error::value);
    keys.push_back({lines, place - 1, is_descending(args, orders[orders.size() > 1 ? i : 0])});
  }
  if (args.failure()) return {};
  return lines.select(args, Ordering(args, std::move(keys)).sorted(lines.count()));
}

// The lines of `source` that a vector runs along; empty if it fits neither way.
std::optional<Lines> lines_along(const Array& source, const Array& vector) {
  if (vector.columns() == 1 && vector.rows() == source.rows()) return Lines{source, false};
  if (vector.rows() == 1 && vector.columns() == source.columns()) return Lines{source, true};
  return std::nullopt;
}

Operand sort_by(Arguments& args) {
  const Array source = args.array(0);
  std::vector<Key> keys;
  for (int i = 1; i < args.size(); i += 2) {
    const Array by = args.array(i);
    const std::optional<Lines> lines = lines_along(source, by);
    if (!lines || (i > 1 && lines->are_columns != keys[0].lines.are_columns)) return Error::value;
    keys.push_back(
        {{by, lines->are_columns}, 0, args.has(i + 1) && is_descending(args, args.value(i + 1))});
  }
  const Lines lines = {source, keys[0].lines.are_columns};
  return lines.select(args, Ordering(args, std::move(keys)).sorted(lines.count()));
}

Operand unique(Arguments& args) {
  const Lines lines = {args.array(0), args.logical(1)};
  const bool exactly_once = args.logical(2);
  if (lines.cells.size() > args.limits().array_cells) return Error::num;
  std::vector<Key> keys;
  for (int place = 0; place < lines.length(); ++place) keys.push_back({lines, place});
  const Ordering before(args, std::move(keys));
  const std::vector<int> sorted = before.sorted(lines.count());

  // The sort is stable, so each run of equal lines starts with the first of them.
  std::vector<int> kept;
  for (std::size_t start = 0, end = 0; start < sorted.size(); start = end) {
    while (++end < sorted.size() && !before(sorted[start], sorted[end])) {
    }
    if (!exactly_once || end == start + 1) kept.push_back(sorted[start]);
  }
  std::ranges::sort(kept);
  return lines.select(args, kept);
}

Operand filter(Arguments& args) {
  const Array include = args.array(1);
  const std::optional<Lines> lines = lines_along(args.array(0), include);
  if (!lines) return Error::value;
  std::vector<int> kept;
  for (int i = 0; i < lines->count(); ++i) {
    const Value truth = args.context().coerce(
        Kind::logical, lines->are_columns ? include.at(0, i) : include.at(i, 0));
    if (truth.tag == Tag::error) return truth;
    if (truth.number != 0) kept.push_back(i);
  }
  return kept.empty() && args.has(2) ? args.operand(2) : lines->select(args, kept);
}

constexpr Function rows[] = {
    general<sort>("SORT",
                  {array("array"), array("index").optional(), array("order").optional(),
                   any("by_column").optional()},
                  "The rows or columns in order"),
    general<sort_by>("SORTBY", {array("array"), array("by"), array("order_or_by").optional()},
                     "The rows or columns in the order of other arrays")
        .repeats(),
    general<unique>("UNIQUE",
                    {array("array"), any("by_column").optional(), any("exactly_once").optional()},
                    "The distinct rows or columns")
        .reducing(Reduction::distinct),
    general<filter>("FILTER", {array("array"), array("include"), any("if_empty").optional()},
                    "The rows or columns that meet a condition")
        .reducing(Reduction::filter),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
