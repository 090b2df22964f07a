#include "models.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "display.hpp"
#include "files.hpp"
#include "json.hpp"

namespace filldown::cli {
namespace {

Diagnostic refuse_option(std::string_view option, std::string_view text, std::string_view cause) {
  return {.message = fmt::format("{} {}: {}", option, text, cause)};
}

Expected<Cell> find_one_cell(const Workbook& book, const std::string& name,
                             std::string_view option) {
  const auto found = find_areas(book, {&name, 1}, option);
  if (!found) return found.diagnostic();
  const Area& area = found->front().area;
  if (cell_count(area) > 1) return refuse_option(option, name, "it is a range; name one cell");
  return Cell{area.sheet, area.row, area.column};
}

}  // namespace

Expected<std::vector<NamedArea>> find_areas(const Workbook& book,
                                            std::span<const std::string> names,
                                            std::string_view option) {
  std::vector<NamedArea> found;
  std::uint64_t cells = 0;
  for (const std::string& name : names) {
    const Expected<Target> target = book.find_target(name);
    if (!target) return refuse_option(option, name, target.diagnostic().message);
    if (!target->constant.empty()) {
      return refuse_option(option, name, "it is a named constant, and has no cells");
    }
    if ((cells += cell_count(target->area)) > max_columns) {
      return refuse_option(option, name, "there may be at most 16,384 cells in all");
    }
    found.push_back({name, target->area});
  }
  return found;
}

std::vector<Area> areas_of(std::span<const NamedArea> named) {
  std::vector<Area> areas;
  for (const NamedArea& each : named) areas.push_back(each.area);
  return areas;
}

std::vector<std::string> headings_of(std::span<const NamedArea> named) {
  std::vector<std::string> headings;
  for (const auto& [name, area] : named) {
    for (std::uint64_t i = 1; i <= cell_count(area); ++i) {
      headings.push_back(cell_count(area) == 1 ? name : fmt::format("{}[{}]", name, i));
    }
  }
  return headings;
}

Expected<double> read_figure(const Workbook& book, const std::string& text,
                             std::string_view option) {
  const Expected<CellValue> value = EntryReader(book.dialect()).read(text);
  if (value && std::holds_alternative<double>(*value)) return std::get<double>(*value);
  return refuse_option(option, text,
                       "write a number, such as 1000.50 or 5%, or a date as 2024-01-31");
}

Expected<Goal> find_goal(const Workbook& book, const Arguments& arguments) {
  const std::optional<Assignment> asked = split_assignment(arguments.target);
  if (!asked) return refuse_option("--target", arguments.target, "it is written CELL=VALUE");
  const Expected<Cell> target = find_one_cell(book, asked->cell, "--target");
  if (!target) return target.diagnostic();
  const Expected<Cell> change = find_one_cell(book, arguments.change, "--change");
  if (!change) return change.diagnostic();
  Goal goal = {*asked, *target, *change, {.tolerance = arguments.goal_tolerance}};
  for (std::size_t i = 0; i < arguments.bounds.size(); ++i) {
    const Expected<double> bound = read_figure(book, arguments.bounds[i], "--between");
    if (!bound) return bound.diagnostic();
    (i == 0 ? goal.options.low : goal.options.high) = *bound;
  }
  return goal;
}

bool has_doubts(const RunTotals& totals) {
  return totals.unsettled > 0 || !totals.warnings.empty();
}

Exit conclude(const Workbook& book, const Arguments& arguments, const ModelReport& report,
              std::string_view noun) {
  const RunTotals& totals = report.totals;
  if (const std::uint64_t on_cpu = totals.scenarios.cpu + totals.scenarios.recalculated;
      arguments.backend == "opencl" && on_cpu > 0) {
    warn(fmt::format(
        "{} ran on the CPU: {}", count_of(on_cpu, "scenario"),
        totals.fallback_reason.empty() ? "the slow way has no kernel" : totals.fallback_reason));
  }
  warn_of_uncalculated(book, {.warnings = totals.warnings});
  if (totals.unsettled > 0) {
    std::string listed;
    for (const std::uint64_t number : totals.first_unsettled) listed += fmt::format(" {}", number);
    warn(fmt::format(
        "a circular reference did not converge in {}, whose outputs are #NUM!; {}s:{}{}",
        count_of(totals.unsettled, "scenario"), noun, listed,
        totals.unsettled > totals.first_unsettled.size() ? " ..." : ""));
  }
  if (!arguments.report.empty()) {
    const auto failure = write_output(arguments.report, report_json(book, report));
    if (failure) return fail(arguments.report, *failure);
  }
  if (!arguments.strict || !has_doubts(totals)) return Exit::done;
  return fail("--strict stopped the run, because of the warnings above");
}

std::string timing_of(const Workbook& book, const ModelReport& report) {
  const auto [opencl, cpu, recalculated] = report.totals.scenarios;
  const std::uint64_t all = opencl + cpu + recalculated;
  std::string text =
      fmt::format("Calculated {} in {:.1f} ms (load {:.0f} ms, compile {:.0f} ms)\n",
                  count_of(all, "scenario"), report.run_ms, report.load_ms, report.compile_ms);
  if (opencl > 0) text += fmt::format("  {} ran through OpenCL\n", show_share(opencl, all));
  if (recalculated > 0)
    text += fmt::format("  {} took the slow way\n", show_share(recalculated, all));
  return text + list_obstacles(book, report.totals.obstacles, 5);
}

std::string list_obstacles(const Workbook& book, std::span<const Obstacle> obstacles,
                           std::size_t most) {
  std::string text;
  for (const auto& [area, reason] : obstacles.first(std::min(most, obstacles.size()))) {
    text +=
        "    " + one_line(area.rows > 0 ? book.address(area) + ": " + reason : reason, 200) + '\n';
  }
  if (obstacles.size() <= most) return text;
  return text + fmt::format("    and {} more, which --report lists\n", obstacles.size() - most);
}

}  // namespace filldown::cli
