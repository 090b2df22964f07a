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

void print_unchecked(const Check& check) {
  const std::pair<std::uint64_t, std::string_view> causes[] = {
      {check.uncalculated_cells, "could not be calculated"},
      {check.unrepeatable_cells,
       "cannot be repeated: random numbers, the clock, the file's path or an unsettled cycle"},
      {check.unsaved_cells, "had no saved value"}};
  std::uint64_t total = 0;
  for (const auto& [count, cause] : causes) total += count;
  if (total == 0) return;
  fmt::print("{} could not be checked\n", count_of(total, "cell"));
  for (const auto& [count, cause] : causes) {
    if (count > 0) fmt::print("  {} {}\n", count_of(count, "cell"), cause);
  }
}

}  // namespace

Exit run_check(const Arguments& arguments) {
  auto book = Workbook::open(arguments.input);
  if (!book) return fail(arguments.input, book.diagnostic());
  Engine engine = make_engine(arguments);
  const Calculation calculation = calculate(*book, engine, arguments, settings_for(arguments));
  const Report& report = calculation.report;
  const bool is_refused = warn_of_uncalculated(*book, report) && arguments.strict;

  const Check check = book->check(engine, report, calculation.settings, arguments.tolerance);
  const std::vector<Difference>& differences = check.differences;
  const std::size_t count = differences.size();
  const std::size_t shown = arguments.limit == 0 ? count : std::min(count, arguments.limit);
  for (std::size_t i = 0; i < shown; ++i) print_difference(*book, differences[i]);
  if (shown < count) fmt::print("... and {} more; --limit 0 lists them\n", count - shown);
  fmt::print(
      "{} in {}\n", count_of(count, "difference"),
      count_of(report.cpu_cells + report.opencl_cells + report.reference_cells, "calculated cell"));
  print_unchecked(check);
  return count > 0 || is_refused ? Exit::failed : Exit::done;
}

}  // namespace filldown::cli
