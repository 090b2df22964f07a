// The buffers of a device that does not share the host's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "opencl/driver.hpp"

namespace filldown::opencl {

struct Block {
  Owned<cl_mem> buffer;
  std::size_t size = 0;
  // What kernels may do with it.
  cl_mem_flags access = CL_MEM_READ_WRITE;
};

// A block is neither released nor handed out again while somebody holds a lease on it.
using Lease = std::shared_ptr<const Block>;

// Keeps *residents*, which are blocks whose contents have a version, and spare blocks. Only leases
// take it past its budget. For one thread at a time.
class DeviceMemory {
 public:
  DeviceMemory() = default;
  DeviceMemory(cl_context context, std::uint64_t budget, std::uint64_t max_buffer_bytes)
      : context_(context), budget_(budget), max_buffer_bytes_(max_buffer_bytes) {}

  // Null if it is not resident.
  Lease find(Version version);
  // Room for at least so many bytes. Null if the driver refuses.
  Lease take(cl_mem_flags access, std::size_t bytes, cl_int& status);
  // Makes a block from `take` resident, if the version promises anything.
  void keep(const Lease& block, Version version);
  // Releases spare blocks, and then the residents used longest ago, until it is within its budget.
  void trim();
  void clear();

 private:
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  using Residents = std::list<std::pair<Key, Lease>>;

  bool is_over_budget(std::size_t more_bytes) const;
  // One step towards a lower total. False if every block is leased.
  bool shrink();
  void evict(Residents::iterator resident);

  cl_context context_ = nullptr;
  std::uint64_t budget_ = 0;
  std::uint64_t max_buffer_bytes_ = 0;
  std::uint64_t bytes_ = 0;
  std::vector<Lease> spares_;
  Residents residents_;  // Latest first.
  std::map<Key, Residents::iterator> places_;
};

// Page-locked host memory, which a device can copy from and to while the host and its kernels work.
class Staging {
 public:
  Staging() = default;
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() { release(); }

  // Makes it at least so large. No copy may be under way, and the queue must outlive it.
  Refusal reserve(cl_context context, cl_command_queue queue, std::size_t size);
  std::span<std::byte> bytes() const { return bytes_; }

 private:
  void release();

  cl_command_queue queue_ = nullptr;
  Owned<cl_mem> buffer_;
  std::span<std::byte> bytes_;
};

}  // namespace filldown::opencl
