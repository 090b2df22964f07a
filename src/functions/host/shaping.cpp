// Functions that cut, join and rearrange arrays without looking at their values.
#include <algorithm>
#include <vector>

#include "functions/general.hpp"
#include "functions/lambda_arrays.hpp"
#include "functions/rows.hpp"

namespace filldown::functions {
namespace {

constexpr Value not_available = Value::of_error(Error::na);

Value padding(Arguments& args, int index) {
  return args.has(index) ? args.value(index) : not_available;
}

Operand transpose(Arguments& args) {
  const Array source = args.array(0);
  return args.make_array(source.columns(), source.rows(),
                         [&](int row, int column) { return source.at(column, row); });
}

Operand sequence(Arguments& args) {
  const int rows = args.has(0) ? args.integer(0) : 1;
  const int columns = args.has(1) ? args.integer(1) : 1;
  const double start = args.has(2) ? args.number(2) : 1;
  const double step = args.has(3) ? args.number(3) : 1;
  if (rows < 0 || columns < 0 || rows > max_rows || columns > max_columns) return Error::value;
  return args.progression(rows, columns, start, step);
}

// Some rows or columns: the first, and how many.
struct Run {
  int first;
  int count;
};

// A part of a reference is a reference.
Operand part_of(Arguments& args, const Array& source, Run rows, Run columns) {
  if (const Areas* areas = args.operand(0).areas(); areas != nullptr && areas->is_single()) {
    const Area& whole = areas->first();
    return Areas({whole.sheet, whole.row + rows.first, whole.column + columns.first, rows.count,
                  columns.count},
                 areas->is_foreseen());
  }
  return source.part(rows.first, columns.first, rows.count, columns.count);
}

template <bool Takes>
Operand take_or_drop(Arguments& args) {
  const Array source = args.partly(0).cells();
  const auto run = [&](int index, int size) -> Run {
    if (!args.has(index)) return {0, size};
    const int wanted = args.integer(index);
    const int count = std::min(std::abs(wanted), size);
    if (Takes) return {wanted < 0 ? size - count : 0, count};
    // LibreOffice ignores a count that would leave nothing.
    if (count == size && args.context().dialect().open_formula) return {0, size};
    return {wanted < 0 ? 0 : count, size - count};
  };
  const Run rows = run(1, source.rows());
  const Run columns = run(2, source.columns());
  if (rows.count == 0 || columns.count == 0) {
    return args.context().dialect().open_formula ? Error::na : Error::calc;
  }
  return part_of(args, source, rows, columns);
}

Operand take(Arguments& args) { return take_or_drop<true>(args); }
Operand drop(Arguments& args) { return take_or_drop<false>(args); }

Operand trim_range(Arguments& args) {
  const Array source = args.array(0);
  int top = source.rows();
  int left = source.columns();
  int bottom = 0;
  int right = 0;
  const Array cells = source.filled(args.context().allowance()).value_or(source);
  for (int row = 0; row < cells.used_rows(); ++row) {
    for (int column = 0; column < cells.used_columns(); ++column) {
      if (cells.at(row, column).tag == Tag::blank) continue;
      top = std::min(top, row);
      left = std::min(left, column);
      bottom = row + 1;
      right = std::max(right, column + 1);
    }
  }
  const auto run = [&](int index, int first, int end, int size) -> Run {
    const int sides = args.has(index) ? args.integer(index) : 3;
    if (sides < 0 || sides > 3) args.fail(Error::value);
    if ((sides & 1) == 0) first = 0;
    if ((sides & 2) == 0) end = size;
    return {first, end - first};
  };
  const Run rows = run(1, top, bottom, source.rows());
  const Run columns = run(2, left, right, source.columns());
  if (rows.count <= 0 || columns.count <= 0) return Error::ref;
  return part_of(args, source, rows, columns);
}

Operand expand(Arguments& args) {
  const Array source = args.array(0);
  const int rows = args.has(1) ? args.integer(1) : source.rows();
  const int columns = args.has(2) ? args.integer(2) : source.columns();
  if (rows < source.rows() || columns < source.columns()) return Error::value;
  const Value pad = padding(args, 3);
  return args.make_array(rows, columns, [&](int row, int column) {
    return row < source.rows() && column < source.columns() ? source.at(row, column) : pad;
  });
}

// The positions that the arguments after the first name, from 0. Negative ones count from the end.
std::vector<int> chosen(Arguments& args, int size) {
  std::vector<int> positions;
  for (int i = 1; i < args.size(); ++i) {
    const Array given = args.array(i);
    if (given.rows() > 1 && given.columns() > 1) args.fail(Error::value);
    for (std::int64_t k = 0; k < given.size() && !args.failure(); ++k) {
      const Value value = args.context().coerce(Kind::whole, given[k]);
      const double position = __builtin_trunc(value.number);
      if (value.tag == Tag::error) args.fail(value.error());
      if (position == 0 || std::abs(position) > size) args.fail(Error::value);
      if (std::ssize(positions) > args.limits().array_cells) args.fail(Error::num);
      if (args.failure()) return {};
      positions.push_back(static_cast<int>(position > 0 ? position - 1 : size + position));
    }
  }
  return positions;
}

Operand choose_rows(Arguments& args) {
  const Array source = args.array(0);
  const std::vector<int> rows = chosen(args, source.rows());
  return args.make_array(std::ssize(rows), source.columns(),
                         [&](int row, int column) { return source.at(rows[row], column); });
}

Operand choose_columns(Arguments& args) {
  const Array source = args.array(0);
  const std::vector<int> columns = chosen(args, source.columns());
  return args.make_array(source.rows(), std::ssize(columns),
                         [&](int row, int column) { return source.at(row, columns[column]); });
}

Operand stack(Arguments& args, bool vertically) {
  if (auto lambdas = stack_lambdas(args, vertically)) return *lambdas;
  std::vector<Array> parts;
  std::vector<std::int64_t> starts;
  std::int64_t length = 0;
  int breadth = 0;
  for (int i = 0; i < args.size(); ++i) {
    for (const Array& part : args.arrays(i)) {
      parts.push_back(part);
      starts.push_back(length);
      length += vertically ? part.rows() : part.columns();
      breadth = std::max(breadth, vertically ? part.columns() : part.rows());
    }
  }
  return args.make_array(
      vertically ? length : breadth, vertically ? breadth : length, [&](int row, int column) {
        int& along = vertically ? row : column;
        const auto i = std::ranges::upper_bound(starts, along) - starts.begin() - 1;
        along -= static_cast<int>(starts[i]);
        const Array& part = parts[i];
        return row < part.rows() && column < part.columns() ? part.at(row, column) : not_available;
      });
}

Operand stack_down(Arguments& args) { return stack(args, true); }
Operand stack_across(Arguments& args) { return stack(args, false); }

Operand flatten(Arguments& args, bool to_column) {
  const int ignored = args.integer(1);
  const bool by_column = args.logical(2);
  if (ignored < 0 || ignored > 3) return Error::value;
  const bool skips_blanks = (ignored & 1) != 0;
  std::vector<Value> values;
  for (const Array& source : args.arrays(0)) {
    const bool only_used = skips_blanks && source.rest().tag == Tag::blank;
    const std::int64_t rows = only_used ? source.used_rows() : source.rows();
    const std::int64_t columns = only_used ? source.used_columns() : source.columns();
    if (std::ssize(values) + rows * columns > args.limits().array_cells) return Error::num;
    for (std::int64_t i = 0; i < rows * columns; ++i) {
      const Value value = source.at(static_cast<int>(by_column ? i % rows : i / columns),
                                    static_cast<int>(by_column ? i / rows : i % columns));
      if (value.tag == Tag::blank ? !skips_blanks : value.tag != Tag::error || ignored < 2) {
        values.push_back(value);
      }
    }
  }
  return args.make_array(to_column ? std::ssize(values) : 1, to_column ? 1 : std::ssize(values),
                         [&](int row, int column) { return values[row + column]; });
}

Operand to_column(Arguments& args) { return flatten(args, true); }
Operand to_row(Arguments& args) { return flatten(args, false); }

Operand wrap(Arguments& args, bool into_rows) {
  const Array source = args.array(0);
  const std::int64_t count = args.integer(1);
  if (source.rows() > 1 && source.columns() > 1) return Error::value;
  if (count < 1) return Error::num;
  const Value pad = padding(args, 2);
  const std::int64_t lines = (source.size() + count - 1) / count;
  return args.make_array(
      into_rows ? lines : count, into_rows ? count : lines, [&](int row, int column) {
        const std::int64_t i = into_rows ? row * count + column : column * count + row;
        return i < source.size() ? source[i] : pad;
      });
}

Operand wrap_rows(Arguments& args) { return wrap(args, true); }
Operand wrap_columns(Arguments& args) { return wrap(args, false); }

constexpr Function rows[] = {
    general<transpose>("TRANSPOSE", {range("array")}, "Swaps rows and columns"),
    general<sequence>(
        "SEQUENCE",
        {any("rows"), any("columns").optional(), any("start").optional(), any("step").optional()},
        "An array of evenly spaced numbers"),
    general<take>("TAKE",
                  {array("array").passed_on(), any("rows").optional(), any("columns").optional()},
                  "The first or last rows and columns"),
    general<drop>("DROP",
                  {array("array").passed_on(), any("rows").optional(), any("columns").optional()},
                  "All but the first or last rows and columns"),
    general<trim_range>(
        "TRIMRANGE",
        {array("range").passed_on(), any("trim_rows").optional(), any("trim_columns").optional()},
        "A range without its blank outer rows and columns"),
    general<expand>(
        "EXPAND",
        {array("array"), any("rows"), any("columns").optional(), any("pad_with").optional()},
        "An array padded to a size"),
    general<choose_rows>("CHOOSEROWS", {array("array"), array("row")}, "Rows by their numbers")
        .repeats(),
    general<choose_columns>("CHOOSECOLS", {array("array"), array("column")},
                            "Columns by their numbers")
        .repeats(),
    general<stack_down>("VSTACK", {array("array").taking(Lambda::of_fewest)},
                        "Arrays one below another")
        .repeats()
        .catches(),
    general<stack_across>("HSTACK", {array("array").taking(Lambda::of_fewest)},
                          "Arrays side by side")
        .repeats()
        .catches(),
    general<to_column>("TOCOL",
                       {array("array"), any("ignore").optional(), any("by_column").optional()},
                       "An array as one column"),
    general<to_row>("TOROW",
                    {array("array"), any("ignore").optional(), any("by_column").optional()},
                    "An array as one row"),
    general<wrap_rows>("WRAPROWS", {array("vector"), any("count"), any("pad_with").optional()},
                       "A vector cut into rows of a length"),
    general<wrap_columns>("WRAPCOLS", {array("vector"), any("count"), any("pad_with").optional()},
                          "A vector cut into columns of a length"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
