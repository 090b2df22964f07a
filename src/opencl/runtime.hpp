// The OpenCL back end, as the engine sees it.
#pragma once

#include <memory>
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

// Owns the device and its programs. Starts the driver when first it needs it. Safe across threads.
class Runtime {
 public:
  explicit Runtime(const EngineOptions& options);
  ~Runtime();

  // Runs a stage that `fits_device`, and waits for its build if it needs one.
  Refusal run(const plan::Stage& stage, const plan::StageArguments& arguments);

  // The program for a stage, with its title on top: for the device in use, or for a GPU if the
  // driver has not been started.
  std::string source(const plan::Stage& stage) const;

  std::vector<DeviceInfo> devices();
  Counters counters() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace filldown::opencl
