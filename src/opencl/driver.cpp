#include "opencl/driver.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace filldown::opencl {
namespace {

// Handlers and drivers belong to the process, so this cannot belong to an engine.
struct Process {
  std::atomic<pid_t> driver_owner = 0;
  std::mutex mutex;
  int scopes = 0;
  // The real-time signals, from 32 up, are left alone.
  std::array<struct sigaction, 32> handlers = {};
};

Process& process() {
  static constinit Process state;
  return state;
}

std::string_view meaning(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_OUT_OF_RESOURCES: return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY: return "the driver is out of memory";
    case CL_INVALID_BINARY:
    case CL_BUILD_PROGRAM_FAILURE: return "the kernel did not build";
    default: return "the driver refused";
  }
}

}  // namespace

Refusal check(cl_int status, std::string_view call) {
  if (status == CL_SUCCESS) return {};
  return {std::string(meaning(status)) + " (" + std::string(call) + " gave " +
          std::to_string(status) + ")"};
}

DriverScope::DriverScope() {
  std::fegetenv(&host_environment_);
  std::fesetenv(FE_DFL_ENV);
  sigaltstack(nullptr, &host_signal_stack_);
  Process& state = process();
  state.driver_owner = getpid();
  const std::scoped_lock lock(state.mutex);
  if (state.scopes++ > 0) return;
  for (int signal = 1; signal < std::ssize(state.handlers); ++signal) {
    sigaction(signal, nullptr, &state.handlers[signal]);
  }
}

DriverScope::~DriverScope() {
  std::fesetenv(&host_environment_);
  sigaltstack(&host_signal_stack_, nullptr);
  Process& state = process();
  const std::scoped_lock lock(state.mutex);
  if (--state.scopes > 0) return;
  for (int signal = 1; signal < std::ssize(state.handlers); ++signal) {
    struct sigaction now = {};
    sigaction(signal, nullptr, &now);
    const struct sigaction& before = state.handlers[signal];
    if (now.sa_handler != before.sa_handler) sigaction(signal, &before, nullptr);
  }
}

bool driver_is_inherited() {
  const pid_t owner = process().driver_owner;
  return owner != 0 && owner != getpid();
}

}  // namespace filldown::opencl
