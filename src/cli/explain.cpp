#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "calculation.hpp"
#include "commands.hpp"
#include "display.hpp"
#include "models.hpp"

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

std::string why_there(const Outcome& outcome) {
  if (!outcome.fallback_reason.empty()) return one_line(outcome.fallback_reason);
  switch (outcome.backend_reason) {
    case BackendReason::no_kernel: return "its last step has no kernel";
    case BackendReason::too_little_work: return "too little work so far to repay a device";
    case BackendReason::building: return "its kernel was still being built";
    case BackendReason::trial: return "it was being timed there";
    case BackendReason::faster: return "it was expected to be faster there";
    default: return "--backend asked for it";
  }
}

void print_group(const Workbook& book, const GroupExplanation& group, const GroupReport* run,
                 const Arguments& arguments) {
  fmt::print("{}  {}\n  {}", one_line(book.address(group.area)), show_formula(group.formula),
             count_of(cell_count(group.area), "cell"));
  if (run != nullptr) {
    fmt::print("; ran on {} in {:.2f} ms: {}", backend_name(run->outcome.backend),
               run->milliseconds, why_there(run->outcome));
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

std::string show_step(const TracedStep& step) {
  switch (step.value.tag) {
    case Tag::number: return show_value(step.value.number);
    case Tag::boolean: return show_value(step.value.number != 0);
    case Tag::text: return '"' + one_line(step.text) + '"';
    case Tag::error: return show_value(step.value.error());
    case Tag::blank: break;
  }
  return "blank";
}

/// Before they run, since that may take hours.
void warn_of_quadratic_groups(Workbook& book, Engine& engine) {
  constexpr int most_shown = 20;
  int count = 0;
  for (const GroupExplanation& group : book.explain(engine)) {
    if (!group.explanation.quadratic || ++count > most_shown) continue;
    warn(fmt::format("{} is quadratic, and may take long: {}", book.address(group.area),
                     show_formula(group.formula, 60)));
  }
}

Exit explain_cell(Workbook& book, const std::string& address, const Arguments& arguments) {
  const auto cell = book.find_cell(address);
  if (!cell) return fail(address, cell.diagnostic());
  Engine engine = make_engine(arguments);
  warn_of_quadratic_groups(book, engine);
  const Calculation calculation = calculate(book, engine, arguments, settings_for(arguments));
  warn_of_uncalculated(book, calculation.report);
  const auto steps = book.trace(engine, *cell, calculation.settings);
  if (!steps) return fail(address, steps.diagnostic());
  fmt::print("{}  {}\n", one_line(book.address({cell->sheet, cell->row, cell->column, 1, 1})),
             show_formula(book.formula(*cell).value_or("")));
  for (const TracedStep& step : *steps) {
    fmt::print("  {} -> {}\n", one_line(step.name), show_step(step));
  }
  fmt::print("  value: {}\n", one_line(show_value(book.value(*cell))));
  return Exit::done;
}

Exit explain_groups(Workbook& book, const Arguments& arguments) {
  const auto sheet = choose_sheet(book, arguments);
  if (!sheet) return fail(arguments.input, sheet.diagnostic());
  Engine engine = make_engine(arguments);
  warn_of_quadratic_groups(book, engine);
  const Report report = calculate(book, engine, arguments, settings_for(arguments)).report;
  warn_of_uncalculated(book, report);

  std::map<decltype(first_cell({})), const GroupReport*> runs;
  for (const GroupReport& run : report.groups) runs[first_cell(run.area)] = &run;
  std::size_t groups = 0;
  std::size_t quadratic = 0;
  for (const GroupExplanation& group : book.explain(engine)) {
    if (arguments.sheet && group.area.sheet != *sheet) continue;
    print_group(book, group, runs[first_cell(group.area)], arguments);
    ++groups;
    quadratic += group.explanation.quadratic ? 1 : 0;
  }
  fmt::print("{}, {} quadratic\n", count_of(groups, "group"), quadratic);
  return Exit::done;
}

Exit explain_model(Workbook& book, const Arguments& arguments) {
  const auto inputs = find_areas(book, arguments.inputs, "--input");
  if (!inputs) return fail(inputs.diagnostic().message);
  const auto outputs = find_areas(book, arguments.outputs, "--output");
  if (!outputs) return fail(outputs.diagnostic().message);
  Engine engine = make_engine(arguments);
  const auto model =
      book.compile(engine, areas_of(*inputs), areas_of(*outputs), settings_for(arguments));
  if (!model) return fail(model.diagnostic().message);

  const ModelExplanation explanation = model->explain();
  print_block("plan", explanation.plan);
  if (!arguments.no_source) print_block("source", explanation.source);
  const auto all_of = [&](std::span<const Obstacle> cells) {
    return list_obstacles(book, cells, cells.size());
  };
  if (!explanation.obstacles.empty()) {
    fmt::print("Every scenario takes the slow way, because of\n{}", all_of(explanation.obstacles));
  } else if (!explanation.host_cells.empty()) {
    fmt::print("Scenarios run side by side, but one at a time in\n{}",
               all_of(explanation.host_cells));
  } else {
    fmt::print("Scenarios run side by side.\n");
  }
  return Exit::done;
}

}  // namespace

Exit run_explain(const Arguments& arguments) {
  return with_edited_book(arguments, [&](EditedBook& edited) {
    fmt::print("{}", edited.edits);
    if (!arguments.outputs.empty()) return explain_model(edited.book, arguments);
    return arguments.cell ? explain_cell(edited.book, *arguments.cell, arguments)
                          : explain_groups(edited.book, arguments);
  });
}

}  // namespace filldown::cli
