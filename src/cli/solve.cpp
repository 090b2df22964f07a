#include <fmt/core.h>

#include <array>
#include <utility>

#include "commands.hpp"
#include "display.hpp"
#include "files.hpp"
#include "filldown/geometry.hpp"
#include "json.hpp"
#include "models.hpp"

namespace filldown::cli {
namespace {

Exit save_solved(Workbook& book, Engine& engine, const Arguments& arguments,
                 const Recalculation& settings, std::int32_t sheet) {
  const Report report = calculate(book, engine, arguments, settings).report;
  if (warn_of_uncalculated(book, report) && arguments.strict) {
    return fail("--strict wrote no output, because of the warnings above");
  }
  const auto failure = save_book(book, sheet, arguments);
  return failure ? fail(arguments.output, *failure) : Exit::done;
}

Exit seek_goal(EditedBook& edited, const Arguments& arguments) {
  Workbook& book = edited.book;
  const auto sheet = choose_sheet(book, arguments);
  if (!sheet) return fail(arguments.input, sheet.diagnostic());
  const Expected<Goal> goal = find_goal(book, arguments);
  if (!goal) return fail(goal.diagnostic().message);
  const Expected<double> wanted = read_figure(book, goal->asked.value, "--target");
  if (!wanted) return fail(wanted.diagnostic().message);

  Engine engine = make_engine(arguments);
  const Recalculation settings = settings_for(arguments);
  const Stopwatch stopwatch;
  const auto model = compile_goal(book, engine, goal->target, goal->change, {}, settings);
  if (!model) return fail(model.diagnostic().message);
  ModelReport report = {edited.load_ms, settings.seed, stopwatch.milliseconds()};
  const auto solutions = solve(*model, {std::array{*wanted}}, goal->options, {arguments.threads});
  if (!solutions) return fail(solutions.diagnostic().message);
  report.run_ms = stopwatch.milliseconds() - report.compile_ms;
  report.totals = solutions->totals;
  // Values far from the solution need not converge.
  const bool some_diverge = std::exchange(report.totals.unsettled, 0) > 0;
  if (const Exit exit = conclude(book, arguments, report, ""); exit != Exit::done) return exit;

  const Solution& solution = solutions->rows.front();
  if (solution.status != Solution::Status::solved) {
    if (some_diverge) warn("a circular reference did not converge for some values");
    return fail(
        "no solution: " + why_unsolved(solution, *wanted, goal->asked.cell, arguments.change) +
        (solution.status == Solution::Status::jumps ? "; --tolerance accepts a miss" : ""));
  }
  const Target changed = {geometry::area_of(goal->change)};
  const std::string held = one_line(book.entry(changed), 60);
  if (!arguments.output.empty()) {
    if (const auto refusal = book.set_value(goal->change, solution.value)) {
      return fail(arguments.change, *refusal);
    }
    if (save_solved(book, engine, arguments, settings, *sheet) != Exit::done) return Exit::failed;
  }
  if (!arguments.quiet) fmt::print(summary_stream(arguments), "{}", edited.edits);
  if (arguments.json) {
    fmt::print("{}", solution_json(solution));
  } else {
    fmt::print(summary_stream(arguments), "{} = {} (it was {})\n{} = {}\n",
               one_line(arguments.change), show_value(solution.value),
               held.empty() ? "blank" : held, one_line(goal->asked.cell),
               show_value(solution.reached));
  }
  return Exit::done;
}

}  // namespace

Exit run_solve(const Arguments& arguments) {
  return with_edited_book(arguments,
                          [&](EditedBook& edited) { return seek_goal(edited, arguments); });
}

}  // namespace filldown::cli
