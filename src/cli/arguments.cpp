#include "arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cmath>
#include <ctime>

namespace filldown::cli {
namespace {

double days_since_1970(const std::string& text) {
  for (const char* format : {"%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"}) {
    std::tm time = {};
    const char* const end = ::strptime(text.c_str(), format, &time);
    const int day = time.tm_mday;
    const std::time_t seconds = ::timegm(&time);
    if (end && *end == '\0' && time.tm_mday == day && time.tm_year >= 0) {
      return static_cast<double>(seconds) / 86'400;
    }
  }
  throw CLI::ValidationError("--today", "write a date as 2024-01-31 or 2024-01-31T18:30");
}

/// Takes `1e6` and `1,000,000` too.
void add_count(CLI::App& command, const char* name, const char* help, double least,
               const std::function<void(std::uint64_t)>& store) {
  const auto read = [=](std::string text) {
    std::erase_if(text, [](char c) { return c == ',' || c == '_'; });
    char* end = nullptr;
    const double count = std::strtod(text.c_str(), &end);
    if (text.empty() || *end != '\0' || count < least || count > 1e12 ||
        count != std::floor(count)) {
      throw CLI::ValidationError(name, "it is a whole number from " +
                                           std::to_string(static_cast<int>(least)) + " to 1e12");
    }
    store(static_cast<std::uint64_t>(count));
  };
  command.add_option_function<std::string>(name, read, help)->type_name("N");
}

void add_input(CLI::App& command, Arguments& arguments) {
  command.add_option("FILE", arguments.input, "The workbook")->required();
}

void add_cache_dir(CLI::App& command, Arguments& arguments) {
  command.add_option("--cache-dir", arguments.cache_dir,
                     "Where programs and faults are remembered");
}

void add_device_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--device", arguments.device,
                     "Part of the name of the device or its platform");
  command.add_option("--allow-device", arguments.allowed_devices, "Use no devices but these")
      ->allow_extra_args(false);
  command.add_option("--deny-device", arguments.denied_devices, "Never use these devices")
      ->allow_extra_args(false);
  add_cache_dir(command, arguments);
}

void add_engine_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--backend", arguments.backend, "Where formulas run (default: auto)")
      ->check(CLI::IsMember({"auto", "cpu", "opencl", "reference"}));
  command.add_option("--threads", arguments.threads, "CPU threads (default: one for each core)")
      ->check(CLI::Range(0, 1024));
  command.add_option("--memory", arguments.memory, "MiB for arrays and texts (default: 512)")
      ->check(CLI::Range(1, 1 << 30));
  add_device_options(command, arguments);
  command.add_option("--seed", arguments.seed, "Makes random numbers repeatable");
  command
      .add_option_function<std::string>(
          "--today", [&](const std::string& text) { arguments.now = days_since_1970(text); },
          "Fixes the clock: 2024-01-31 or 2024-01-31T18:30")
      ->type_name("DATE");
  command.add_flag("--iterate", arguments.iterate,
                   "Calculate circular references by iteration, even if the file does not ask");
}

void add_strict(CLI::App& command, Arguments& arguments) {
  command.add_flag("--strict", arguments.strict, "Fail if a formula cannot be calculated");
}

void add_edits(CLI::App& command, Arguments& arguments) {
  command.add_option("--set", arguments.edits, "Edit a cell first: 'Inputs!B2=0.05', 'B3==B2*12'")
      ->type_name("CELL=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--spill", arguments.spills, "Enter a dynamic array formula: 'D1=SORT(A1:A9)'")
      ->type_name("CELL=FORMULA")
      ->allow_extra_args(false);
  command
      .add_option("--vary", arguments.variations,
                  "Make a cell uncertain, with a formula or normal(mean,deviation), "
                  "lognormal(mean,deviation) of the logarithm, uniform(least,most), "
                  "triangular or pert(least,likeliest,most), or discrete({values},{weights})")
      ->type_name("CELL=FORMULA");
}

void add_edits_and_report(CLI::App& command, Arguments& arguments) {
  add_edits(command, arguments);
  command.add_option("--report", arguments.report,
                     "A file for a JSON report; - for standard output");
  command.add_flag("-q,--quiet", arguments.quiet, "Print no progress and no summary");
  add_strict(command, arguments);
  add_engine_options(command, arguments);
}

CLI::Option* add_outputs(CLI::App& command, Arguments& arguments, const char* help) {
  return command.add_option("--output", arguments.outputs, help)->type_name("CELL");
}

void add_saving(CLI::App& command, Arguments& arguments) {
  command.add_option("-o,--output", arguments.output,
                     "A file of the same format, a .csv file, or - for CSV on standard output");
  command.add_option("--sheet", arguments.sheet, "The sheet for CSV (default: the first)");
}

CLI::Option* add_goal(CLI::App& command, Arguments& arguments, const char* help) {
  auto* target = command.add_option("--target", arguments.target, help)->type_name("CELL=VALUE");
  target->needs(command.add_option("--change", arguments.change, "The cell to change for that")
                    ->type_name("CELL")
                    ->needs(target));
  command.add_option("--between", arguments.bounds, "Keep that cell within these two numbers")
      ->expected(2)
      ->type_name("NUMBER")
      ->needs(target);
  command
      .add_option("--tolerance", arguments.goal_tolerance,
                  "Accept a miss by this much, if the target cannot come nearer")
      ->needs(target);
  return target;
}

void define_recalc(CLI::App& command, Arguments& arguments) {
  add_input(command, arguments);
  add_saving(command, arguments);
  auto* get = command.add_option("--get", arguments.outputs, "Print these cells, ranges or names");
  command.add_flag("--json", arguments.json, "Print them as JSON")->needs(get->type_name("CELL"));
  add_count(command, "--trial", "Replay this trial of a simulation with the same --seed and --vary",
            0, [&](std::uint64_t trial) { arguments.trial = trial; });
  add_edits_and_report(command, arguments);
  command.get_option("--trial")->needs("--seed");
}

void define_run(CLI::App& command, Arguments& arguments) {
  add_input(command, arguments);
  command
      .add_option("--inputs", arguments.table,
                  "A CSV file whose header names the input cells; - for standard input")
      ->type_name("TABLE")
      ->required();
  add_outputs(command, arguments, "The cells or ranges to read");
  command.add_option("-o,--results", arguments.output, "A CSV file; - for standard output")
      ->required();
  add_goal(command, arguments,
           "Solve each row, for a number or for the heading of a column of them");
  add_edits_and_report(command, arguments);
}

void define_simulate(CLI::App& command, Arguments& arguments) {
  add_input(command, arguments);
  add_outputs(command, arguments, "The cells or ranges to summarise")->required();
  add_count(command, "--trials", "How many trials (default: 10,000)", 1,
            [&](std::uint64_t trials) { arguments.trials = trials; });
  command.add_option("--percentile", arguments.percentiles, "More percentiles, such as 99.5")
      ->check(CLI::Range(0.0, 100.0));
  command
      .add_option("--threshold", arguments.thresholds,
                  "Give the chances that an output, or each, is below and above a number")
      ->type_name("[CELL=]VALUE");
  command.add_flag("--json", arguments.json, "Print the summary as JSON");
  command.add_option("-o,--samples", arguments.output,
                     "A CSV file for every trial; - for standard output");
  command.add_option("--html", arguments.html, "A file for a page of charts");
  add_edits_and_report(command, arguments);
}

void define_solve(CLI::App& command, Arguments& arguments) {
  add_input(command, arguments);
  add_goal(command, arguments, "The cell that is to reach a number")->required();
  command.add_flag("--json", arguments.json, "Print the solution as JSON");
  add_saving(command, arguments);
  add_edits_and_report(command, arguments);
}

void define_describe(CLI::App& command, Arguments& arguments) {
  add_input(command, arguments);
  command.add_option("--limit", arguments.limit, "How many of each kind to list; 0 for all")
      ->capture_default_str();
  command.add_flag("--json", arguments.json, "List all of them as JSON");
}

void define_check(CLI::App& command, Arguments& arguments) {
  add_input(command, arguments);
  command.add_option("--tolerance", arguments.tolerance, "Relative; absolute for numbers below 1")
      ->capture_default_str()
      ->check(CLI::Range(0.0, 1.0));
  command.add_option("--limit", arguments.limit, "How many cells to list; 0 for all")
      ->capture_default_str();
  add_strict(command, arguments);
  add_engine_options(command, arguments);
}

void define_explain(CLI::App& command, Arguments& arguments) {
  add_input(command, arguments);
  command.add_option("--sheet", arguments.sheet, "Show only the groups of this sheet");
  command.add_option("--cell", arguments.cell, "Show the intermediate values of one cell instead")
      ->excludes("--sheet");
  auto* outputs = add_outputs(command, arguments, "Show instead how scenarios of these cells run")
                      ->excludes("--sheet", "--cell");
  command.add_option("--input", arguments.inputs, "The cells that those scenarios set")
      ->type_name("CELL")
      ->needs(outputs);
  command.add_flag("--no-source", arguments.no_source, "Leave out the OpenCL C");
  add_edits(command, arguments);
  add_engine_options(command, arguments);
}

void define_eval(CLI::App& command, Arguments& arguments) {
  command.add_option("FORMULA", arguments.formula, "Such as '=PMT(0.05/12,360,-200000)'")
      ->required();
  add_engine_options(command, arguments);
}

void define_cache(CLI::App& command, Arguments& arguments) {
  command.add_flag("--clear", arguments.clear, "Remove all that is remembered");
  add_cache_dir(command, arguments);
}

void define_functions(CLI::App& command, Arguments& arguments) {
  auto* json = command.add_flag("--json", arguments.json, "As a JSON array");
  command.add_flag("--markdown", arguments.markdown, "As a reference page")->excludes(json);
}

}  // namespace

std::variant<Arguments, Exit> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Recalculates, simulates and solves spreadsheets, on the CPU and through OpenCL.",
               "filldown");
  app.set_version_flag("--version", "filldown " FILLDOWN_VERSION);
  app.require_subcommand(1);
  const auto add = [&](Command command, const char* name, const char* summary) -> CLI::App& {
    return *app.add_subcommand(name, summary)->callback([&arguments, command] {
      arguments.command = command;
    });
  };
  define_recalc(
      add(Command::recalc, "recalc", "Recalculate a workbook, and save it or print cells"),
      arguments);
  define_run(add(Command::run, "run", "Calculate a scenario for each row of a table"), arguments);
  define_simulate(
      add(Command::simulate, "simulate", "Draw the random cells many times, and summarise"),
      arguments);
  define_solve(add(Command::solve, "solve", "Find the input that gives a wanted result"),
               arguments);
  define_describe(add(Command::describe, "describe", "List a model's likely inputs and outputs"),
                  arguments);
  define_check(add(Command::check, "check", "List the cells whose saved value is wrong"),
               arguments);
  define_explain(add(Command::explain, "explain", "Show how each group is calculated"), arguments);
  define_eval(add(Command::eval, "eval", "Calculate one formula"), arguments);
  add_device_options(add(Command::devices, "devices", "List the OpenCL devices"), arguments);
  define_cache(add(Command::cache, "cache", "Show or clear the cache folder"), arguments);
  define_functions(add(Command::functions, "functions", "List the spreadsheet functions"),
                   arguments);
  if (argc < 2) {
    std::fputs(app.help().c_str(), stderr);
    return Exit::bad_usage;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Exit::done : Exit::bad_usage;
  }
  return arguments;
}

}  // namespace filldown::cli
