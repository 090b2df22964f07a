#include <csignal>
#include <cstdio>
#include <exception>
#include <new>

#include "commands.hpp"
#include "display.hpp"
#include "files.hpp"

namespace filldown::cli {
namespace {

Exit run(int argc, char** argv) {
  const auto parsed = parse_arguments(argc, argv);
  if (const auto* exit = std::get_if<Exit>(&parsed)) return *exit;
  const auto& arguments = std::get<Arguments>(parsed);
  if (const std::string error = find_usage_error(arguments); !error.empty()) {
    return fail(error, Exit::bad_usage);
  }
  switch (arguments.command) {
    case Command::recalc: return run_recalc(arguments);
    case Command::run: return run_scenarios(arguments);
    case Command::simulate: return run_simulate(arguments);
    case Command::solve: return run_solve(arguments);
    case Command::describe: return run_describe(arguments);
    case Command::check: return run_check(arguments);
    case Command::explain: return run_explain(arguments);
    case Command::eval: return run_eval(arguments);
    case Command::devices: return run_devices(arguments);
    case Command::cache: return run_cache(arguments);
    case Command::functions: return run_functions(arguments);
  }
  return Exit::bad_usage;
}

Exit run_to_the_end(int argc, char** argv) {
  try {
    const Exit exit = run(argc, argv);
    return std::fflush(stdout) == 0 ? exit : fail("cannot write to standard output");
  } catch (const OverBudget& refusal) {
    return fail(std::string(refusal.what()) + "; --memory raises it");
  } catch (const std::bad_alloc&) {
    return fail("out of memory");
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}

}  // namespace
}  // namespace filldown::cli

int main(int argc, char** argv) {
  // A write past the file size limit then fails like any other, and is cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(filldown::cli::run_to_the_end(argc, argv));
}
