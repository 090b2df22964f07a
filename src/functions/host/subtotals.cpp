// SUBTOTAL and AGGREGATE: other functions, over the cells that are left after some are skipped.
#include <vector>

#include "functions/general.hpp"
#include "functions/rows.hpp"

namespace filldown::functions {
namespace {

// By number, from 1.
constexpr std::string_view aggregates[] = {
    "AVERAGE",        "COUNT",        "COUNTA",         "MAX",         "MIN",
    "PRODUCT",        "STDEV",        "STDEVP",         "SUM",         "VAR",
    "VARP",           "MEDIAN",       "MODE",           "LARGE",       "SMALL",
    "PERCENTILE.INC", "QUARTILE.INC", "PERCENTILE.EXC", "QUARTILE.EXC"};
constexpr int last_subtotal = 11;
constexpr int first_with_parameter = 14;

void collect(Arguments& args, const PartlyRead& source, const Area* area, const Sieve& sieve,
             std::vector<Value>& values) {
  const Resolver& resolver = args.resolver();
  const Array& cells = source.cells();
  for (int row = 0; row < cells.used_rows(); ++row) {
    for (int column = 0; column < cells.used_columns(); ++column) {
      if (source.is_all_calculated() && cells.at(row, column).tag == Tag::blank) continue;
      if (area != nullptr &&
          sieve.drops(resolver, {area->sheet, area->row + row, area->column + column})) {
        continue;
      }
      const Value value = sieve.left_of(source.at(row, column).value_or(Value{}));
      if (value.tag != Tag::blank) values.push_back(value);
    }
  }
}

// What is left of arguments `first` to `end`, as one array.
Operand remaining(Arguments& args, int first, int end, const Sieve& sieve) {
  if (end == first + 1) {
    if (std::optional<Operand> sifted = args.sifted(first, sieve)) return *sifted;
  }
  std::vector<Value> values;
  for (int i = first; i < end; ++i) {
    const Areas* areas = args.operand(i).areas();
    for (std::size_t k = 0; const PartlyRead& cells : args.each_partly(i)) {
      if (std::ssize(values) > args.limits().array_cells) args.fail(Error::num);
      if (args.failure()) return {};
      collect(args, cells, areas != nullptr ? &areas->all()[k++] : nullptr, sieve, values);
    }
  }
  // Blanks count for nothing, and keep a lone value from being converted.
  values.resize(std::max<std::size_t>(values.size(), 2));
  return args.make_array(std::ssize(values), 1, [&](int row, int) { return values[row]; });
}

// Of the arguments from `first` on.
Operand total_of(Arguments& args, std::string_view function, int first, Sieve sieve) {
  // It would count the blanks of an array.
  sieve.counts = function == "COUNTA";
  return args.call(sieve.counts ? "COUNT" : function, {remaining(args, first, args.size(), sieve)});
}

Operand subtotal(Arguments& args) {
  const int number = args.integer(0);
  const bool skips_hidden = number > 100;
  const int index = number - (skips_hidden ? 100 : 0);
  if (index < 1 || index > last_subtotal) return Error::value;
  return total_of(args, aggregates[index - 1], 1, {true, skips_hidden, true, false});
}

Operand aggregate(Arguments& args) {
  const int index = args.integer(0);
  const int options = args.integer(1);
  if (index < 1 || index > std::ssize(aggregates) || options < 0 || options > 7)
    return Error::value;
  const bool skips_hidden = (options & 1) != 0;
  const Sieve sieve = {skips_hidden, skips_hidden, options < 4, (options & 2) != 0};
  const std::string_view name = aggregates[index - 1];
  if (index < first_with_parameter) return total_of(args, name, 2, sieve);
  if (args.size() != 4) return Error::value;
  return args.call(name, {remaining(args, 2, 3, sieve), args.operand(3)});
}

constexpr Function rows[] = {
    general<subtotal>("SUBTOTAL", {whole("function"), range("range")},
                      "A total that skips filtered rows and other subtotals")
        .repeats(),
    general<aggregate>("AGGREGATE", {whole("function"), whole("options"), array("range")},
                       "A total that may skip hidden rows, errors and other totals")
        .repeats(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
