// Running a model batch after batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "filldown/analysis.hpp"

namespace filldown::analysis {

/// Owns the memory of the results. Borrows the model and the control for life.
class Runner {
 public:
  Runner(const CompiledModel& model, const Control& control, std::size_t most_scenarios);

  const CompiledModel& model() const { return model_; }
  /// For the next run. It grows while runs are quick, so that progress is told with any model.
  std::size_t batch_size() const { return batch_size_; }
  /// Sets the threads of `options`.
  Expected<RunOutcome> run(std::span<const InputColumn> inputs, RunOptions options);
  /// Of the latest run.
  std::span<const Results> results() const { return results_; }

  /// A diagnostic if the caller cancels.
  std::optional<Diagnostic> tell(std::uint64_t done, std::uint64_t total) const;

 private:
  const CompiledModel& model_;
  const Control& control_;
  std::size_t most_scenarios_;
  std::size_t batch_size_;
  std::vector<double> numbers_;
  std::vector<Tag> tags_;
  std::vector<Results> results_;
};

}  // namespace filldown::analysis
