// Whether a device and its compiler give the CPU's bits.
#pragma once

#include <string>

#include "opencl/device.hpp"

namespace filldown::opencl {

struct SelfTest {
  // Why it could not be run.
  Refusal refusal;
  // Whether the compiler rejected its source, and would again.
  bool is_rejected = false;
  // The first wrong result. Empty if there was none.
  std::string mistake;
};

// Builds a small kernel, and runs it on a context of its own, so that it shows in no counter.
SelfTest run_self_test(const DeviceFacts& facts);

}  // namespace filldown::opencl
