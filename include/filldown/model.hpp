// Formulas, calculated for many sets of inputs: see `Engine::compile_model` and
// `Workbook::compile`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "filldown/engine.hpp"
#include "filldown/warning.hpp"

namespace filldown {

/// The values of one input cell, with an element for each scenario of a run. Borrowed for the call.
struct InputColumn {
  std::span<const double> numbers;
  /// With none, every element is a number.
  std::span<const Tag> tags = {};
};

struct RunOptions {
  /// Element `i` of each column is scenario `first + i`, so a long run may be cut anywhere.
  std::uint64_t first = 0;
  std::size_t count = 0;
  std::uint64_t seed = 0;
  /// The texts of the inputs. Borrowed for the call.
  const TextTable* texts = nullptr;
  /// The most of the engine's threads, the caller's included. 0 means all.
  std::int32_t threads = 0;
};

/// Cells for whose sake scenarios cannot be calculated side by side.
struct Obstacle {
  Area area;
  std::string reason;
};

/// How a run went. A plain value.
struct RunOutcome {
  /// By where they ran.
  struct Scenarios {
    std::uint64_t opencl = 0;
    std::uint64_t cpu = 0;
    /// Those that took the slow way: the inputs were set, and the formulas recalculated.
    std::uint64_t recalculated = 0;
  };

  Scenarios scenarios;
  /// In order, the scenarios in which an output reads an iteration that did not converge. All their
  /// outputs are #NUM!.
  std::vector<std::uint64_t> unsettled;
  /// What the outputs need and could not be calculated, each as in the first scenario that met it.
  std::vector<Warning> warnings;
  /// For `Results::text`. Never null.
  std::shared_ptr<const TextTable> texts;
  /// Each cell that forced scenarios to take the slow way.
  std::vector<Obstacle> obstacles = {};
  /// Why scenarios that were meant for a device ran on the CPU. Empty if none did.
  std::string fallback_reason = {};
};

/// The slow way, for a host that calculates more than its groups say. For one thread at a time.
class FILLDOWN_API Recalculator {
 public:
  /// It lasts until the next call.
  struct Result {
    std::span<const Value> outputs;
    const TextTable* texts = nullptr;
    /// False if an output reads an iteration that did not converge.
    bool is_settled = true;
    std::span<const Warning> warnings = {};
  };

  virtual ~Recalculator() = default;

  virtual Result recalculate(std::span<const Value> inputs, const TextTable* texts,
                             std::uint64_t seed, std::uint64_t number) = 0;
};

struct ModelOptions {
  /// A run sets its seed and number.
  Recalculation recalculation = {};
  /// Makes the slow way for one thread, and lives as long as the model. If it is not set, the slow
  /// way is to calculate the groups as a batch.
  std::function<std::unique_ptr<Recalculator>()> recalculator = nullptr;
  /// If there are any, every scenario takes the slow way.
  std::vector<Obstacle> obstacles = {};
  /// Every run starts with these.
  std::vector<Warning> warnings = {};
};

/// How a model would be run. The texts are for people, and their wording may change.
struct ModelExplanation {
  std::string plan = {};
  /// The OpenCL C of its kernel. Empty if it has none.
  std::string source = {};
  /// If there are any, every scenario takes the slow way.
  std::vector<Obstacle> obstacles;
  /// The cells that are calculated a scenario at a time, between the steps of the others. The
  /// reason is the formula.
  std::vector<Obstacle> host_cells = {};
};

/// Immutable, cheap to copy, and safe across threads. It borrows its engine for life.
///
/// Scenario k has the bits of these steps: take the cells as they were compiled, set the inputs,
/// recalculate with the run's seed and with `Recalculation::number` k, and read the outputs.
class FILLDOWN_API CompiledModel {
 public:
  /// In the order of the columns of a run.
  std::span<const Cell> inputs() const;
  std::span<const Cell> outputs() const;

  /// Takes a column for each input, and fills `numbers` and `tags` of a `Results` for each output.
  /// Refuses columns of another number or too short, and values that no cell can hold.
  Expected<RunOutcome> run(std::span<const InputColumn> inputs, std::span<Results> results,
                           const RunOptions& options) const;

  /// Lends the engine's threads, for work on inputs or results. Calls `work` on this thread and, at
  /// the same time, on any of `threads - 1` others that come free, so it must share out its job
  /// itself. 0 means all. Waits for every call, and throws again what one throws.
  void share(std::int32_t threads, const std::function<void()>& work) const;

  /// Calculates nothing, and starts no driver.
  ModelExplanation explain() const;

  struct State;  // Opaque.

 private:
  friend class Engine;
  explicit CompiledModel(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

}  // namespace filldown
