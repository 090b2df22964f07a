#include <fmt/core.h>

#include <algorithm>

#include "calculation.hpp"
#include "commands.hpp"
#include "display.hpp"
#include "edits.hpp"
#include "files.hpp"
#include "filldown/geometry.hpp"
#include "json.hpp"
#include "reading.hpp"

namespace filldown::cli {
namespace {

constexpr std::size_t slowest_groups_shown = 3;

void print_slowest_groups(std::FILE* out, const Workbook& book, const Report& report) {
  std::vector<const GroupReport*> groups;
  for (const GroupReport& group : report.groups) groups.push_back(&group);
  const std::size_t shown = std::min(groups.size(), slowest_groups_shown);
  if (groups.size() < 2) return;
  std::ranges::partial_sort(groups, groups.begin() + static_cast<std::ptrdiff_t>(shown),
                            std::greater(), &GroupReport::milliseconds);
  fmt::print(out, "Slowest groups:\n");
  for (const GroupReport* group : std::span(groups).first(shown)) {
    fmt::print(out, "  {:8.2f} ms  {:6}  {}  {}\n", group->milliseconds,
               backend_name(group->outcome.backend), one_line(book.address(group->area)),
               show_formula(group->formula, 50));
  }
}

void print_summary(std::FILE* out, const Workbook& book, const Calculation& calculation,
                   FileTimes times) {
  const Report& report = calculation.report;
  const std::uint64_t cpu_cells = report.cpu_cells + report.reference_cells;
  const std::uint64_t cells = cpu_cells + report.opencl_cells;
  fmt::print(out, "Calculated {} in {} in {:.1f} ms", count_of(cells, "cell"),
             count_of(report.groups.size(), "group"), calculation.milliseconds);
  if (cells > 0) {
    fmt::print(out, ", {:.1f} ns a cell",
               calculation.milliseconds * 1e6 / static_cast<double>(cells));
  }
  fmt::print(out, " (load {:.0f} ms, save {:.0f} ms)\n", times.load_ms, times.save_ms);
  if (report.opencl_cells > 0) {
    fmt::print(out, "  opencl  {} on {}; {} built, {} from disk\n",
               count_of(report.opencl_cells, "cell"), calculation.device,
               count_of(calculation.counters.programs_built, "program"),
               calculation.counters.programs_from_disk);
  }
  if (cpu_cells > 0) fmt::print(out, "  cpu     {}\n", count_of(cpu_cells, "cell"));
  if (report.unknown_cells > 0) {
    fmt::print(out, "  errors  {} for want of a formula that cannot be calculated\n",
               count_of(report.unknown_cells, "cell"));
  }
  print_slowest_groups(out, book, report);
}

/// A spreadsheet would draw them again as it opens the file, and the trial would be gone.
Exit freeze_random_cells(EditedBook& edited, Engine& engine) {
  Workbook& book = edited.book;
  std::vector<Area> sheets;
  while (sheets.size() < book.sheet_names().size()) {
    sheets.push_back(geometry::whole_sheet(static_cast<std::int32_t>(sheets.size())));
  }
  std::vector<std::pair<Cell, CellValue>> drawn;
  for (const Area& area : book.sources(engine, sheets).random) {
    geometry::for_each_cell(area, [&](Cell cell) { drawn.emplace_back(cell, book.value(cell)); });
  }
  for (const auto& [cell, value] : drawn) {
    if (const auto refusal = book.set_value(cell, value)) {
      return fail(book.address(geometry::area_of(cell)), *refusal);
    }
  }
  edited.edits += fmt::format("Replaced the formulas of {} with this trial's values\n",
                              count_of(drawn.size(), "random cell"));
  return Exit::done;
}

Exit recalculate(EditedBook& edited, const Arguments& arguments) {
  Workbook& book = edited.book;
  const auto sheet = choose_sheet(book, arguments);
  if (!sheet) return fail(arguments.input, sheet.diagnostic());
  Expected<Reader> reader = Reader::find(book, arguments);
  if (!reader) return fail(reader.diagnostic().message);

  Engine engine = make_engine(arguments);
  const bool saves = !arguments.output.empty();
  Calculation calculation = {.settings = settings_for(arguments)};
  if (saves || !reader->areas().empty()) {
    calculation = calculate(book, engine, arguments, calculation.settings,
                            saves ? std::span<const Area>() : reader->areas());
  }
  bool is_refused = warn_of_uncalculated(book, calculation.report) && arguments.strict;
  reader->read_cells();
  FileTimes times = {.load_ms = edited.load_ms};
  if (saves && !is_refused) {
    const Stopwatch saving;
    if (arguments.trial && !saves_csv(arguments) &&
        freeze_random_cells(edited, engine) != Exit::done) {
      return Exit::failed;
    }
    if (const auto failure = save_book(book, *sheet, arguments))
      return fail(arguments.output, *failure);
    times.save_ms = saving.milliseconds();
  }
  const Report of_names = reader->calculate_names(engine, calculation.settings);
  if (!saves && warn_of_uncalculated(book, of_names)) is_refused = arguments.strict;

  if (!arguments.report.empty()) {
    const auto failure = write_output(arguments.report, report_json(book, calculation, times));
    if (failure) return fail(arguments.report, *failure);
  }
  if (is_refused) return fail("--strict wrote no output, because of the warnings above");
  if (!arguments.quiet) {
    fmt::print(summary_stream(arguments), "{}", edited.edits);
    if (saves) print_summary(summary_stream(arguments), book, calculation, times);
  }
  fmt::print("{}", arguments.json ? readings_json(reader->readings()) : reader->text());
  return Exit::done;
}

}  // namespace

Exit run_recalc(const Arguments& arguments) {
  return with_edited_book(arguments,
                          [&](EditedBook& edited) { return recalculate(edited, arguments); });
}

}  // namespace filldown::cli
