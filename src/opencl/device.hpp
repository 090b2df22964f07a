// Finding the devices, choosing one and opening it.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "opencl/driver.hpp"
#include "opencl/lru.hpp"
#include "opencl/memory.hpp"

namespace filldown::opencl {

struct DeviceFacts {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  DeviceInfo info;
  // Names the device and its driver, for as long as compiled programs stay valid.
  std::string fingerprint;
  bool is_cpu = false;
  bool shares_host_memory = false;
  std::uint64_t max_buffer_bytes = 0;
  std::size_t max_pointer_parameters = 0;
  // The work-items of a group of one dimension. A kernel may allow fewer.
  std::size_t max_group_size = 0;
};

// Starts the drivers. The best device comes first: usable before not, then GPUs before others and
// CPUs last, then by memory.
std::vector<DeviceFacts> find_devices();

// A queue, and the host memory for its copies.
struct Channel {
  Owned<cl_command_queue> queue;
  Staging staging;
};

struct Device {
  DeviceFacts facts;
  Owned<cl_context> context;

  // Guards the members up to the counters, and is held from setting a kernel's arguments until its
  // results are back. It also keeps two launches from lending the driver the same host memory.
  std::mutex launch_mutex;
  // Chunks take turns on them. A device that shares the host's memory has only the first.
  std::array<Channel, 2> channels;
  DeviceMemory memory;
  // By kernel: the operations that one launch may have without risking a GPU's watchdog.
  Lru<double> paces{1024};

  std::atomic<std::uint64_t> launches = 0;
  std::atomic<std::uint64_t> uploaded_bytes = 0;
  std::atomic<std::uint64_t> downloaded_bytes = 0;
  std::atomic<int> faults_in_a_row = 0;
  // If set, the next launch starts with nothing resident.
  std::atomic<bool> must_forget = false;

  // The budget is as EngineOptions::device_bytes.
  Refusal open(const DeviceFacts& chosen, std::optional<std::uint64_t> budget = std::nullopt);
};

}  // namespace filldown::opencl
