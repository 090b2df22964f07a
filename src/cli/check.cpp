#include <fmt/core.h>

#include <algorithm>

#include "calculation.hpp"
#include "commands.hpp"
#include "display.hpp"

namespace filldown::cli {
namespace {

/// Quotes tell the text "1" from the number.
std::string show_typed(const CellValue& value) {
  if (std::holds_alternative<std::monostate>(value)) return "nothing";
  const std::string shown = one_line(show_value(value), 60);
  return std::holds_alternative<std::string>(value) ? '"' + shown + '"' : shown;
}

void print_difference(const Workbook& book, const Difference& difference) {
  const Cell cell = difference.cell;
  const auto formula = book.formula(cell);
  fmt::print("{}: saved {}, calculated {}{}\n",
             one_line(book.address({cell.sheet, cell.row, cell.column, 1, 1})),
             show_typed(difference.saved), show_typed(difference.value),
             formula ? "  " + show_formula(*formula, 80) : "");
}

}  // namespace

Exit run_check(const Arguments& arguments) {
  auto book = Workbook::open(arguments.input);
  if (!book) return fail(arguments.input, book.diagnostic());
  Engine engine = make_engine(arguments);
  const Report report = calculate(*book, engine, arguments).report;
  const bool is_refused = warn_of_uncalculated(*book, report) && arguments.strict;

  const std::vector<Difference> differences = book->differences(arguments.tolerance);
  const std::size_t count = differences.size();
  const std::size_t shown = arguments.limit == 0 ? count : std::min(count, arguments.limit);
  for (std::size_t i = 0; i < shown; ++i) print_difference(*book, differences[i]);
  if (shown < count) fmt::print("... and {} more; --limit 0 lists them\n", count - shown);
  fmt::print(
      "{} in {}\n", count_of(count, "difference"),
      count_of(report.cpu_cells + report.opencl_cells + report.reference_cells, "calculated cell"));
  return count > 0 || is_refused ? Exit::failed : Exit::done;
}

}  // namespace filldown::cli
