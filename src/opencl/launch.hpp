// Running a kernel over all its rows, in chunks that suit the device.
#pragma once

#include "opencl/chunk.hpp"
#include "opencl/device.hpp"
#include "opencl/program_cache.hpp"

namespace filldown::opencl {

// However it ends, the device is done with the arguments' memory.
Refusal launch(Device& device, const Executable& executable, const Work& work);

}  // namespace filldown::opencl
