// Launches and copies that calculate nothing. They use a queue of their own, so they hold up no
// real launch.
#pragma once

#include <optional>

#include "opencl/kernel.hpp"
#include "opencl/program_cache.hpp"

namespace filldown::opencl {

// Launches a ready kernel over no rows, which makes a driver finish compiling it.
Refusal warm_up(const Device& device, const Executable& executable, const Kernel& kernel);

// Times empty launches of a ready kernel, and copies. Empty if a call failed.
std::optional<Overheads> measure_overheads(const Device& device, const Executable& executable,
                                           const Kernel& kernel);

}  // namespace filldown::opencl
