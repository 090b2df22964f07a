#include "bench/command_line.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "bench/workloads.hpp"

namespace filldown::bench {

std::variant<Arguments, ExitStatus> parse_arguments(int argc, const char* const* argv) {
  Arguments args;
  CLI::App app("Checks Filldown's results against its general evaluator, then times them.",
               "filldown-bench");
  app.footer(std::string(formula_help));
  app.add_option(
      "NAME", args.names,
      "Workloads or range shapes; a final * matches any ending (default: all workloads)");
  app.add_option("--formula", args.formulas, "Time this formula; repeat it for a batch")
      ->allow_extra_args(false);
  app.add_option("--rows", args.rows,
                 "Row counts, with commas between (default: 1000000; 100000 with --scaling)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 100'000'000));
  CLI::Option* backend =
      app.add_option("--backend", args.backends,
                     "Back ends, with commas between (default: all three; cpu with --scaling)")
          ->delimiter(',')
          ->allow_extra_args(false)
          ->check(CLI::IsMember({"auto", "cpu", "opencl"}));
  app.add_option("--threads", args.threads, "CPU threads (default: one for each core)")
      ->check(CLI::Range(0, 1024));
  CLI::Option* window =
      app.add_option("--window", args.window, "Rows in a sliding range (default: 200)")
          ->check(CLI::Range(1, 500'000));
  app.add_option("--seed", args.seed, "Seed of the data (default: 1)");
  app.add_option("--seconds", args.seconds, "How long each timing repeats its call (default: 0.4)")
      ->check(CLI::Range(0.0, 3600.0));
  const CLI::Option* cache_dir =
      app.add_option("--cache-dir", args.cache_dir,
                     "Where built programs are kept; an empty one gives a true cold time");
  app.add_flag("--array", args.are_arrays, "Each --formula is a dynamic array formula");
  CLI::Option* scaling =
      app.add_flag(
             "--scaling", args.scaling,
             "For each range shape, compare the rows with ten times as many, and a window of 100 "
             "with one of 10000")
          ->excludes(window);
  CLI::Option* sweep =
      app.add_flag("--sweep", args.sweep,
                   "Compare the back ends at each power of ten from 10 rows to 10M, or at --rows")
          ->excludes(backend, scaling);
  CLI::Option* qualify =
      app.add_flag("--qualify", args.qualify,
                   "Check every kernel function on the device, measure its launches and copies, "
                   "and time the main workloads beside the CPU. With NAME, only measure and time")
          ->excludes(backend, scaling, sweep);
  CLI::Option* across =
      app.add_flag("--across", args.across,
                   "For each range shape, compare 16000 cells across with as many down")
          ->excludes(window, scaling, sweep, qualify, "--rows");
  CLI::Option* model =
      app.add_option(
             "--model", args.models,
             "Time scenarios of a workbook, or of savings, dcf, buyout, term_life, quote or "
             "all. The back end is auto by default")
          ->excludes(window, scaling, sweep, qualify, across, "NAME", "--formula");
  app.add_option(
         "--inputs", args.table,
         "Its scenarios, as for filldown run (default: --rows small changes to its numbers)")
      ->needs(model);
  app.add_option("--output", args.outputs, "Its outputs (default: the formulas that nothing reads)")
      ->needs(model);
  app.add_option("--device", args.device, "Use a device whose name or platform contains this");
  app.add_option("--save", args.save_dir,
                 "Write each workload's first sheet, with its results, there as NAME.tsv")
      ->check(CLI::ExistingDirectory)
      ->excludes(scaling, sweep, qualify, across);
  app.add_flag("--list", args.list, "Print names and formulas instead of timing them");
  app.add_flag("--json", args.json, "Print JSON lines instead of a table");
  try {
    app.parse(argc, argv);
    if (args.formulas.size() > most_custom_formulas) {
      throw CLI::ValidationError("--formula", "more formulas than columns P to Z can hold");
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_done : exit_bad_usage;
  }
  args.has_cache_dir = cache_dir->count() > 0;
  return args;
}

std::string to_json(const Record& record) {
  nlohmann::ordered_json object;
  for (const Field& field : record) {
    nlohmann::ordered_json& slot = object[field.key];
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (!std::is_same_v<T, std::monostate>) slot = value;
        },
        field.value);
  }
  return object.dump();
}

}  // namespace filldown::bench
