// Buffers, transfers and the launch itself.
#pragma once

#include "opencl/chunk.hpp"
#include "opencl/device.hpp"
#include "opencl/program_cache.hpp"

namespace filldown::opencl {

// The next rows to launch, from `first` on: all that are left if the device can hold them. None if
// the inputs that every row reads leave too little room.
RowSpan next_rows(const DeviceFacts& device, const Kernel& kernel, const plan::Stage& stage,
                  const plan::StageArguments& arguments, int first);

// Runs a kernel over a chunk. However it ends, the device is done with the chunk's memory.
Refusal launch(Device& device, const Executable& executable, const Kernel& kernel,
               HostChunk& chunk);

}  // namespace filldown::opencl
