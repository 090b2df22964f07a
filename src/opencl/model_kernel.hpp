// The kernel of a model. Its stage is unrolled, and may have a million steps, but builds take too
// long past a thousand. So values get variables as a compiler would give them registers, which
// makes the rows of a loop read alike, and rolling.hpp makes loops of those again.
#pragma once

#include "opencl/kernel.hpp"

namespace filldown::opencl {

Expected<Kernel> generate_model_kernel(const plan::Stage& stage, Shape shape,
                                       const Library& library);

}  // namespace filldown::opencl
