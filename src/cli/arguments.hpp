// The command line. It includes no library header, so that CLI11 is seldom compiled again.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace filldown::cli {

enum class Exit : std::uint8_t { done = 0, failed = 1, bad_usage = 2 };

enum class Command : std::uint8_t {
  recalc,
  run,
  simulate,
  solve,
  describe,
  check,
  explain,
  eval,
  devices,
  cache,
  functions
};

struct Arguments {
  Command command = Command::recalc;
  std::string input;
  std::string output;
  std::string formula;
  /// The scenarios of `run`.
  std::string table;
  /// The cells to read, and those that `explain` takes as inputs.
  std::vector<std::string> outputs;
  std::vector<std::string> inputs;

  std::uint64_t trials = 10'000;
  std::optional<std::uint64_t> trial;
  std::vector<double> percentiles;
  /// Each is `CELL=VALUE` or `VALUE`.
  std::vector<std::string> thresholds;
  std::string html;

  /// `CELL=VALUE`, or empty.
  std::string target;
  std::string change;
  /// None, or two.
  std::vector<std::string> bounds;
  double goal_tolerance = 0;

  /// `auto`, `cpu`, `opencl` or `reference`.
  std::string backend = "auto";
  std::int32_t threads = 0;
  /// In MiB.
  std::optional<std::uint64_t> memory;
  std::optional<std::string> cache_dir;
  std::optional<std::uint64_t> seed;
  /// In days since 1970-01-01.
  std::optional<double> now;
  std::string device;
  std::vector<std::string> allowed_devices;
  std::vector<std::string> denied_devices;

  /// Each is `CELL=VALUE`.
  std::vector<std::string> edits;
  /// Each is `CELL=FORMULA`.
  std::vector<std::string> spills;
  std::vector<std::string> variations;
  std::optional<std::string> sheet;
  std::optional<std::string> cell;
  std::string report;
  double tolerance = 1e-9;
  /// How many differences or cells to list; 0 for all.
  std::size_t limit = 50;

  bool iterate = false;
  bool strict = false;
  bool quiet = false;
  bool no_source = false;
  bool clear = false;
  bool json = false;
  bool markdown = false;
};

/// Prints the help or a usage error, if that is what the command line comes to.
std::variant<Arguments, Exit> parse_arguments(int argc, char** argv);

}  // namespace filldown::cli
