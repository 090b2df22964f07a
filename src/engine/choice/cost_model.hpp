// What a plan costs on the CPU and on a device. Plain values and arithmetic, with no clock.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "opencl/runtime.hpp"
#include "plan/passes/schedule.hpp"

namespace filldown::engine {

// No device answers sooner than this.
inline constexpr double least_launch_seconds = 20e-6;

// One run of a plan's stages. Indexes and the reading of cells cost the same on either route.
struct Usage {
  int rows = 0;
  double seconds = 0;
  // The part of `seconds` that went on steps with a kernel form.
  double kernel_seconds = 0;
  // What a device has to copy for such a run.
  double bytes = 0;
};

// The most that a device could take off a run on the CPU: its arithmetic is taken to be free.
double most_saving(const Usage& on_cpu, const opencl::Overheads& overheads);

// A guess at the share of a stage's time on the CPU that goes on steps with a kernel form.
double kernel_share(const plan::Graph& graph, const plan::StageTask& task);

// Names the kernels of some stages without generating them. It is the same in every process, and
// for all plans that differ only in their positions and literals.
std::uint64_t signature_of(std::span<const plan::Stage* const> stages);

// The inputs that have been seen lately, and so are on the device or would be if it had been in
// use. Safe across threads.
class RecentInputs {
 public:
  // Of the outputs, and of the inputs that are new, less what the device would reach in place. The
  // inputs are recent from then on.
  double bytes_to_copy(const plan::StageArguments& arguments, const opencl::Overheads& device);

 private:
  bool is_new(Version version);

  std::array<std::atomic<std::uint64_t>, 1024> seen_ = {};
};

struct Choice {
  plan::Target target = plan::Target::cpu;
  BackendReason reason = BackendReason::too_little_work;
};

// The latest times of both routes, for the plans of one signature and about one size.
class Timings {
 public:
  void add(plan::Target target, const Usage& usage);

  // The faster route. Each is first timed twice, and the slower one again whenever that costs no
  // more than a fiftieth of the time since. The CPU's first times are often taken beside a build or
  // a driver's start, so the first time that it loses, it soon gets another trial.
  Choice choose(int rows, const opencl::Overheads& overheads);

  bool has_both() const;
  // A typical run of a route that has been timed, with the copies of the latest run.
  Usage expected(plan::Target target, int rows, const opencl::Overheads& overheads) const;

 private:
  struct Samples {
    std::array<Usage, 5> latest;
    std::size_t count = 0;
  };

  Samples& samples(plan::Target target) { return samples_[static_cast<std::size_t>(target)]; }

  std::array<Samples, 2> samples_;
  double bytes_per_row_ = 0;
  int runs_since_trial_ = 0;
  bool has_retried_cpu_ = false;
};

}  // namespace filldown::engine
