// How many rows one launch may have without risking a GPU's watchdog.
#pragma once

#include <memory>

#include "opencl/chunk.hpp"
#include "opencl/device.hpp"
#include "opencl/program_cache.hpp"

namespace filldown::opencl {

// What it learns stays with the device, for the kernel's later runs.
class Pace {
 public:
  Pace(Device& device, const Executable& executable, const Work& work);

  // How many of the rows that are `left`.
  int rows_in_time(int left) const;
  void learn(int rows, double seconds);

 private:
  bool has_watchdog_;
  double row_operations_;
  std::shared_ptr<double> launch_operations_;
};

}  // namespace filldown::opencl
