// The types of kernels/, as the host sees them.
//
// To use bodies from C++, include their file inside the namespace:
//   namespace filldown::kernel {
//   #include "core/basics.cl"
//   }
#pragma once

#include "platform/host.hpp"

namespace filldown::kernel {
#include "core/values.cl"
}
