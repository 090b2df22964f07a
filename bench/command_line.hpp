// Arguments in, JSON out. Both libraries are slow to compile, so one source file holds their uses.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "bench/report.hpp"
#include "filldown/engine.hpp"

namespace filldown::bench {

enum ExitStatus { exit_done = 0, exit_failed = 1, exit_bad_usage = 2 };

struct Arguments {
  std::vector<std::string> names;
  std::vector<std::string> formulas;
  std::vector<std::string> models;
  std::string table;
  std::vector<std::string> outputs;
  std::vector<int> rows;
  std::vector<std::string> backends;
  int window = 200;
  int threads = 0;
  std::uint64_t seed = 1;
  double seconds = 0.4;
  std::string cache_dir;
  bool has_cache_dir = false;
  std::string device;
  std::string save_dir;
  bool are_arrays = false;
  bool scaling = false;
  bool across = false;
  bool sweep = false;
  bool qualify = false;
  /// Unless workloads are named.
  bool checks_functions = false;
  bool list = false;
  bool json = false;

  EngineOptions engine_options() const {
    return {.threads = threads,
            .cache_dir = has_cache_dir ? std::optional(cache_dir) : std::nullopt,
            .device = device};
  }
};

inline Backend backend_named(std::string_view name) {
  if (name == "cpu") return Backend::cpu;
  return name == "opencl" ? Backend::opencl : Backend::automatic;
}

/// Gives a status, having printed the help or the mistake, if the program should end.
std::variant<Arguments, ExitStatus> parse_arguments(int argc, const char* const* argv);

std::string to_json(const Record& record);

}  // namespace filldown::bench
