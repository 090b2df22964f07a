// filldown-bench-edit: what a workbook's recalculation costs after one input changes, against the
// cost after all have. The table has a column of inputs and ten of row-wise formulas.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

#include "filldown/workbook.hpp"

namespace {

using namespace filldown;

constexpr int rows = 100'000;
constexpr int formula_columns = 10;
constexpr int repeats = 21;

bool set_inputs(Workbook& book, int first, int count, double value) {
  for (int row = first; row < first + count; ++row) {
    if (book.set_value({0, row, 0}, value + row)) return false;
  }
  return true;
}

bool make_table(Workbook& book) {
  if (!book.add_sheet("Table") || !set_inputs(book, 0, rows, 0)) return false;
  for (int column = 1; column <= formula_columns; ++column) {
    const char left = static_cast<char>('A' + column - 1);
    for (int row = 0; row < rows; ++row) {
      const std::string formula = fmt::format("={0}{1}*1.01+$A{1}", left, row + 1);
      if (book.set_formula({0, row, column}, formula)) return false;
    }
  }
  return true;
}

struct Timing {
  double microseconds = 0;
  std::uint64_t cells = 0;
};

Timing time_recalculation(Workbook& book, Engine& engine) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  const Report report = book.recalculate(engine, {.backend = Backend::cpu});
  return {std::chrono::duration<double, std::micro>(Clock::now() - start).count(),
          report.cpu_cells};
}

/// The median, in microseconds. Empty if other cells were calculated than the edits reach.
std::optional<double> time_after_edits(Workbook& book, Engine& engine, int count) {
  std::vector<double> times;
  for (int i = 1; i <= repeats; ++i) {
    if (!set_inputs(book, (rows - count) / repeats * i, count, i)) return {};
    const Timing timing = time_recalculation(book, engine);
    if (timing.cells != static_cast<std::uint64_t>(count) * formula_columns) return {};
    times.push_back(timing.microseconds);
  }
  std::ranges::sort(times);
  return times[repeats / 2];
}

}  // namespace

int main() {
  Engine engine;
  Workbook book;
  if (!make_table(book)) return 1;
  const double first = time_recalculation(book, engine).microseconds;
  const std::optional<double> full = time_after_edits(book, engine, rows);
  const std::optional<double> one = time_after_edits(book, engine, 1);
  if (!full || !one) {
    fmt::print(stderr, "filldown-bench-edit: the wrong cells were recalculated\n");
    return 1;
  }
  fmt::print(
      R"({{"rows": {}, "first_us": {:.1f}, "full_us": {:.1f}, "edit_us": {:.1f}, "ratio": {:.4f}}})"
      "\n",
      rows, first, *full, *one, *one / *full);
}
