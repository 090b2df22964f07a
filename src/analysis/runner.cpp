#include "analysis/runner.hpp"

#include <algorithm>
#include <chrono>

namespace filldown::analysis {
namespace {

constexpr std::size_t first_batch_size = 16;
constexpr std::size_t most_batch_values = 1 << 20;
constexpr std::chrono::milliseconds quick_run(50);

}  // namespace

Runner::Runner(const CompiledModel& model, const Control& control, std::size_t most_scenarios)
    : model_(model),
      control_(control),
      most_scenarios_(std::clamp<std::size_t>(
          most_batch_values / (model.inputs().size() + model.outputs().size()), 1, most_scenarios)),
      batch_size_(std::min(first_batch_size, most_scenarios_)) {}

Expected<RunOutcome> Runner::run(std::span<const InputColumn> inputs, RunOptions options) {
  const std::size_t count = options.count;
  const std::size_t values = count * model_.outputs().size();
  numbers_.resize(std::max(numbers_.size(), values));
  tags_.resize(numbers_.size());
  results_.clear();
  for (std::size_t at = 0; at < values; at += count) {
    results_.push_back({{&numbers_[at], count}, {&tags_[at], count}});
  }
  options.threads = control_.threads;
  const auto start = std::chrono::steady_clock::now();
  Expected<RunOutcome> outcome = model_.run(inputs, results_, options);
  if (count >= batch_size_ && std::chrono::steady_clock::now() - start < quick_run) {
    batch_size_ = std::min(4 * batch_size_, most_scenarios_);
  }
  return outcome;
}

std::optional<Diagnostic> Runner::tell(std::uint64_t done, std::uint64_t total) const {
  if (!control_.progress || control_.progress(done, total)) return {};
  return Diagnostic{Diagnostic::Cause::system, "cancelled"};
}

}  // namespace filldown::analysis
