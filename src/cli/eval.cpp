#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "calculation.hpp"
#include "commands.hpp"
#include "display.hpp"
#include "reading.hpp"

namespace filldown::cli {
namespace {

/// AAA10001: out of the way of references such as the one in `ROW(A1:A9)`, with room to spill.
constexpr Cell scratch_cell = {.row = 10'000, .column = 702};

Exit fail_at_position(std::string_view formula, const Diagnostic& diagnostic) {
  const Exit exit = fail(diagnostic.message);
  const auto column = std::ranges::count_if(formula.substr(0, diagnostic.position),
                                            [](char c) { return (c & 0xC0) != 0x80; });
  fmt::print(stderr, "  {}\n  {:>{}}\n", one_line(formula), '^', column + 1);
  return exit;
}

void print_spill(const Workbook& book) {
  const Area area = spilled_area(book, scratch_cell);
  for (Cell cell = scratch_cell; cell.row < area.row + area.rows; ++cell.row) {
    for (cell.column = area.column; cell.column < area.column + area.columns; ++cell.column) {
      fmt::print("{}{}", cell.column == area.column ? "" : "\t", show_value(book.value(cell)));
    }
    fmt::print("\n");
  }
}

}  // namespace

Exit run_eval(const Arguments& arguments) {
  Workbook book;
  static_cast<void>(book.add_sheet("Sheet1"));
  if (const auto refusal = book.set_formula(scratch_cell, arguments.formula, /*spills=*/true)) {
    return fail_at_position(arguments.formula, *refusal);
  }
  Engine engine = make_engine(arguments);
  const Report report = calculate(book, engine, arguments, settings_for(arguments)).report;
  if (!report.warnings.empty()) return fail(report.warnings.front().reason);
  if (!report.cycles.empty()) return fail("the formula refers to its own cell");
  print_spill(book);
  return Exit::done;
}

}  // namespace filldown::cli
