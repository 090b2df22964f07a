// What simulation.hpp and solve.hpp share: steering and adding up many runs of a model.
//
// Link with `filldown::workbook`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "filldown/model.hpp"
#include "filldown/workbook.hpp"

namespace filldown {

/// Nothing here changes a result.
struct Control {
  /// As in `RunOptions`.
  std::int32_t threads = 0;
  /// Told how many trials or rows are done, several times a second, on the calling thread. If it
  /// returns false, the call ends with the diagnostic "cancelled". What it throws passes through.
  std::function<bool(std::uint64_t done, std::uint64_t total)> progress = nullptr;
};

/// The sum of some `RunOutcome`s. A plain value.
struct FILLDOWN_API RunTotals {
  static constexpr std::size_t most_listed = 10;

  RunOutcome::Scenarios scenarios = {};
  /// How many scenarios did not converge, and the numbers of the first few.
  std::uint64_t unsettled = 0;
  std::vector<std::uint64_t> first_unsettled = {};
  /// Each once, by sheet, row and column.
  std::vector<Warning> warnings = {};
  std::vector<Obstacle> obstacles = {};
  /// The first that is not empty.
  std::string fallback_reason = {};

  void add(const RunOutcome& outcome);
  void add(const RunTotals& other);
};

}  // namespace filldown
