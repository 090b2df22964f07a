// Finding the devices, choosing one and opening it.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "opencl/driver.hpp"

namespace filldown::opencl {

struct DeviceFacts {
  cl_device_id id = nullptr;
  DeviceInfo info;
  // Names the device and its driver, for as long as compiled programs stay valid.
  std::string fingerprint;
  bool is_cpu = false;
  bool shares_host_memory = false;
  std::uint64_t max_buffer_bytes = 0;
  std::size_t max_pointer_parameters = 0;
};

// Starts the drivers. The best device comes first: usable before not, then GPUs before others and
// CPUs last, then by memory.
std::vector<DeviceFacts> find_devices();

struct Device {
  DeviceFacts facts;
  Owned<cl_context> context;
  Owned<cl_command_queue> queue;
  // Held from setting a kernel's arguments until its results are back. It also keeps two launches
  // from lending the driver the same host memory.
  std::mutex launch_mutex;
  std::atomic<std::uint64_t> uploaded_bytes = 0;
  std::atomic<std::uint64_t> downloaded_bytes = 0;

  Refusal open(const DeviceFacts& chosen);
};

}  // namespace filldown::opencl
