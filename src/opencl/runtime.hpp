// The OpenCL back end, as the engine sees it.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "filldown/engine.hpp"
#include "plan/stage.hpp"

namespace filldown::opencl {

// Why a stage did not run on the device; empty if it did. After a failure the outputs hold rubbish.
struct Refusal {
  std::string reason;
  std::string build_log;

  explicit operator bool() const { return !reason.empty(); }
};

inline constexpr const char* forked = "OpenCL was started before this process was forked";

// A build cannot be interrupted, and each kernel's file on disk holds its whole program.
inline constexpr std::size_t kernels_per_program = 8;

// What a launch costs beside its arithmetic.
struct Overheads {
  double launch_seconds = 0;
  // Of a copy. Zero for a device that shares the host's memory.
  double seconds_per_byte = 0;
};

// Owns the device and its programs. Starts the driver when first it needs it. Safe across threads.
class Runtime {
 public:
  explicit Runtime(const EngineOptions& options);
  ~Runtime();

  // Runs a stage that `fits_device`, and waits for its build if it needs one.
  // `texts` is the version of the host's table.
  Refusal run(const plan::Stage& stage, const plan::StageArguments& arguments, Version texts = {});
  // For when a version that outputs were given may come to name other values.
  void forget_residents();

  // Builds the kernels of some stages, several to a program, and says for each why it is not ready.
  // It may be cancelled between programs.
  std::vector<Refusal> prepare(std::span<const plan::Stage* const> stages,
                               const std::atomic<bool>& cancelled);
  // Whether `run` would wait for no compiler. Starts no driver.
  bool is_ready(const plan::Stage& stage);
  // With a stage that is ready.
  std::optional<Overheads> measure(const plan::Stage& stage);

  // Names the open device and its driver, alike in every process. 0 until one is open.
  std::uint64_t device_identity() const;
  // Notes that last between runs, beside the programs. They start no driver.
  std::optional<std::string> load_note(std::string_view key) const;
  void save_note(std::string_view key, std::string_view note) const;

  // The program for a stage, with its title on top: for the device in use, or for a GPU if the
  // driver has not been started.
  std::string source(const plan::Stage& stage) const;

  std::vector<DeviceInfo> devices();
  Counters counters() const;
  CacheUsage cache_usage() const;
  void clear_cache() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace filldown::opencl
