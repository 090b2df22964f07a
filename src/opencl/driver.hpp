// The edge of the OpenCL C API: handles that release themselves, status codes as refusals, and
// what a driver does to the process.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cfenv>
#include <csignal>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "opencl/runtime.hpp"

namespace filldown::opencl {

struct Release {
  void operator()(cl_context context) const { clReleaseContext(context); }
  void operator()(cl_command_queue queue) const { clReleaseCommandQueue(queue); }
  void operator()(cl_program program) const { clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
  void operator()(cl_mem buffer) const { clReleaseMemObject(buffer); }
  void operator()(cl_event event) const { clReleaseEvent(event); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// Empty for CL_SUCCESS.
Refusal check(cl_int status, std::string_view call);

// The text that `query(size, text, &needed)` gives; empty if it fails.
template <class Query>
std::string query_text(Query query) {
  std::size_t size = 0;
  if (query(0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size, '\0');
  if (query(size, text.data(), nullptr) != CL_SUCCESS) return {};
  return text.substr(0, text.find('\0'));
}

// Held around calls that may start a driver or its compiler, which replace the host's signal
// handlers. When the last scope in the process ends, the handlers are as the first one found them.
// Each scope puts back its own thread's signal stack, which LLVM replaces too.
//
// Meanwhile the thread has the default floating-point environment, which the driver's threads
// inherit. A host that flushes denormals or traps on overflow then passes neither on.
class DriverScope {
 public:
  DriverScope();
  DriverScope(const DriverScope&) = delete;
  DriverScope& operator=(const DriverScope&) = delete;
  ~DriverScope();

 private:
  std::fenv_t host_environment_ = {};
  stack_t host_signal_stack_ = {};
};

// Whether this process was forked from one that had started a driver. The driver's threads are
// gone then, and a call to it would hang. Takes no lock.
bool driver_is_inherited();

}  // namespace filldown::opencl
