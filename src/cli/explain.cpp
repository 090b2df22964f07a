#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "calculation.hpp"
#include "commands.hpp"
#include "display.hpp"

namespace filldown::cli {
namespace {

auto first_cell(const Area& area) { return std::tuple(area.sheet, area.row, area.column); }

void print_block(std::string_view title, std::string_view text) {
  if (text.empty()) return;
  fmt::print("  {}:\n", title);
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    fmt::print("    {}\n", one_line(line));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

std::string why_there(const Outcome& outcome, const Explanation& explanation,
                      std::string_view asked) {
  if (!outcome.fallback_reason.empty()) return one_line(outcome.fallback_reason);
  if (backend_name(outcome.backend) == asked) return "--backend asked for it";
  if (outcome.backend == Backend::opencl) return "the device was expected to be faster";
  if (explanation.source.empty()) return "it has no kernel";
  return asked == "auto" ? "no device was both ready and expected to be faster"
                         : "its last step has no kernel";
}

void print_group(const Workbook& book, const GroupExplanation& group, const GroupReport* run,
                 const Arguments& arguments) {
  fmt::print("{}  {}\n  {}", one_line(book.address(group.area)), show_formula(group.formula),
             count_of(cell_count(group.area), "cell"));
  if (run != nullptr) {
    fmt::print("; ran on {} in {:.2f} ms: {}", backend_name(run->outcome.backend),
               run->milliseconds, why_there(run->outcome, group.explanation, arguments.backend));
  }
  fmt::print("\n");
  if (group.explanation.quadratic) {
    fmt::print("  QUADRATIC: its time grows with its cells times the size of a range\n");
  }
  print_block("plan", group.explanation.plan);
  if (!arguments.no_source) print_block("source", group.explanation.source);
  if (run != nullptr) print_block("build log", run->outcome.build_log);
  fmt::print("\n");
}

}  // namespace

Exit run_explain(const Arguments& arguments) {
  auto book = Workbook::open(arguments.input);
  if (!book) return fail(arguments.input, book.diagnostic());
  const auto sheet = choose_sheet(*book, arguments);
  if (!sheet) return fail(arguments.input, sheet.diagnostic());
  Engine engine = make_engine(arguments);
  const Report report = calculate(*book, engine, arguments).report;
  warn_of_uncalculated(*book, report);

  std::map<decltype(first_cell({})), const GroupReport*> runs;
  for (const GroupReport& run : report.groups) runs[first_cell(run.area)] = &run;
  std::size_t groups = 0;
  std::size_t quadratic = 0;
  for (const GroupExplanation& group : book->explain(engine)) {
    if (arguments.sheet && group.area.sheet != *sheet) continue;
    print_group(*book, group, runs[first_cell(group.area)], arguments);
    ++groups;
    quadratic += group.explanation.quadratic ? 1 : 0;
  }
  fmt::print("{}, {} quadratic\n", count_of(groups, "group"), quadratic);
  return Exit::done;
}

}  // namespace filldown::cli
