#include "engine/choice/cost_model.hpp"

#include <algorithm>
#include <bit>

#include "base/version_digest.hpp"
#include "opencl/hash.hpp"
#include "text/text_space.hpp"

namespace filldown::engine {
namespace {

using plan::StepKind;
using plan::Target;

// The first run on either route finds cold caches.
constexpr std::size_t trial_runs = 2;
constexpr double trial_share = 0.02;
constexpr int fewest_runs_between_trials = 32;
constexpr int runs_before_cpu_retry = 8;

// In steps that have a kernel form.
constexpr double host_step_cost = 30;
constexpr double general_step_cost = 200;

constexpr double cell_bytes = sizeof(double) + sizeof(Tag);

void add_stage(VersionDigest& digest, const plan::Stage& stage) {
  digest.add(dialect_bits(stage.dialect));
  for (const plan::Step& step : stage.steps) {
    digest.add(static_cast<int>(step.kind)).add(static_cast<int>(step.type));
    if (step.kind == StepKind::literal)
      digest.add(std::bit_cast<std::uint64_t>(step.literal.number));
    if (step.function != nullptr) digest.add(opencl::hash_of(step.function->body));
    for (const int operand : step.operands) digest.add(operand);
  }
  for (const int output : stage.outputs) digest.add(output);
}

}  // namespace

double most_saving(const Usage& on_cpu, const opencl::Overheads& overheads) {
  // Copying both ways at once can double the speed of a copy.
  return on_cpu.kernel_seconds - std::max(overheads.launch_seconds, least_launch_seconds) -
         on_cpu.bytes * overheads.seconds_per_byte / 2;
}

double kernel_share(const plan::Graph& graph, const plan::StageTask& task) {
  if (task.stage.fits_device) return 1;
  const auto recurs = [&](const auto& output) { return graph[output.node].is_recurrent; };
  if (std::ranges::any_of(task.outputs, recurs)) return 0;
  double in_kernel = 0;
  double elsewhere = 0;
  for (const plan::Step& step : task.stage.steps) {
    if (step.kind == StepKind::general) elsewhere += general_step_cost;
    if (step.kind == StepKind::select) ++in_kernel;
    if (step.kind != StepKind::call) continue;
    step.function->on_device ? ++in_kernel : elsewhere += host_step_cost;
  }
  return in_kernel / std::max(1.0, in_kernel + elsewhere);
}

std::uint64_t signature_of(std::span<const plan::Stage* const> stages) {
  VersionDigest digest;
  for (const plan::Stage* stage : stages) add_stage(digest, *stage);
  return digest.version().identity;
}

double RecentInputs::bytes_to_copy(const plan::StageArguments& arguments,
                                   const opencl::Overheads& device) {
  double bytes = 0;
  for (const plan::OutputArgument& output : arguments.outputs) {
    if (!device.writes_in_place(output)) bytes += cell_bytes * arguments.rows;
  }
  if (device.lending_unit > 0) return bytes;
  for (const plan::ColumnArgument& column : arguments.columns) {
    const double each = column.tags != nullptr ? cell_bytes : sizeof(double);
    if (is_new(column.version)) bytes += each * arguments.rows;
  }
  for (const auto& [window, version] : arguments.windows) {
    if (is_new(version)) bytes += cell_bytes * window.whole.used_rows * window.whole.used_columns;
  }
  for (const auto& [numbers, version] : arguments.flats) {
    if (is_new(version)) bytes += static_cast<double>(numbers.size_bytes());
  }
  return bytes;
}

bool RecentInputs::is_new(Version version) {
  const auto [key, place] = VersionDigest().add(version).version();
  return key == 0 || seen_[place % seen_.size()].exchange(key, std::memory_order_relaxed) != key;
}

void Timings::add(Target target, const Usage& usage) {
  Samples& own = samples(target);
  own.latest[own.count++ % own.latest.size()] = usage;
  bytes_per_row_ = usage.bytes / usage.rows;
}

bool Timings::has_both() const {
  return std::ranges::all_of(samples_, [](const Samples& own) { return own.count >= trial_runs; });
}

Usage Timings::expected(Target target, int rows, const opencl::Overheads& overheads) const {
  auto [runs, count] = samples_[static_cast<std::size_t>(target)];
  const std::span<Usage> kept = std::span(runs).first(std::min(count, runs.size()));
  const double bytes = bytes_per_row_ * rows;
  for (Usage& run : kept) {
    const double scale = static_cast<double>(rows) / run.rows;
    double seconds = run.seconds * scale;
    if (target == Target::device) {
      const double change = (bytes - run.bytes * scale) * overheads.seconds_per_byte;
      seconds = std::max(seconds + change, overheads.launch_seconds);
    }
    run = {rows, seconds, run.kernel_seconds * scale, bytes};
  }
  // The lower median, because other work only ever adds to a time.
  const auto middle = kept.begin() + (std::ssize(kept) - 1) / 2;
  std::ranges::nth_element(kept, middle, {}, &Usage::seconds);
  return *middle;
}

Choice Timings::choose(int rows, const opencl::Overheads& overheads) {
  if (samples(Target::cpu).count == 0) return {Target::cpu, BackendReason::trial};
  const Usage on_cpu = expected(Target::cpu, rows, overheads);
  if (most_saving(on_cpu, overheads) <= 0) return {Target::cpu, BackendReason::too_little_work};
  if (samples(Target::device).count == 0) return {Target::device, BackendReason::trial};

  const double on_device = expected(Target::device, rows, overheads).seconds;
  const auto [best, worst] = std::minmax(on_cpu.seconds, on_device);
  const Target winner = on_device < on_cpu.seconds ? Target::device : Target::cpu;
  const Target loser = winner == Target::cpu ? Target::device : Target::cpu;
  if (samples(winner).count < trial_runs) return {winner, BackendReason::trial};
  if (samples(loser).count < trial_runs) return {loser, BackendReason::trial};

  ++runs_since_trial_;
  const bool is_cheap = runs_since_trial_ >= fewest_runs_between_trials &&
                        runs_since_trial_ * best * trial_share >= trial_runs * (worst - best);
  const bool is_in_doubt =
      loser == Target::cpu && !has_retried_cpu_ && runs_since_trial_ >= runs_before_cpu_retry;
  if (!is_cheap && !is_in_doubt) return {winner, BackendReason::faster};
  has_retried_cpu_ |= loser == Target::cpu;
  runs_since_trial_ = 0;
  samples(loser).count = 0;
  return {loser, BackendReason::trial};
}

}  // namespace filldown::engine
