#include "opencl/memory.hpp"

#include <algorithm>
#include <bit>

namespace filldown::opencl {
namespace {

constexpr std::size_t least_block_bytes = 4096;
// Drivers slow down with very many buffers, however small.
constexpr std::size_t most_residents = 4096;
constexpr std::size_t most_spares = 512;

// Eight sizes to each doubling, so that columns of about one length share blocks.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max(least_block_bytes, std::bit_floor(bytes) / 8);
  return (bytes + step - 1) / step * step;
}

bool is_idle(const Lease& block) { return block.use_count() == 1; }

}  // namespace

Lease DeviceMemory::find(Version version) {
  const auto place = places_.find({version.identity, version.revision});
  if (place == places_.end()) return nullptr;
  residents_.splice(residents_.begin(), residents_, place->second);
  return place->second->second;
}

Lease DeviceMemory::take(cl_mem_flags access, std::size_t bytes, cl_int& status) {
  const std::size_t size = std::min<std::uint64_t>(size_class(bytes), max_buffer_bytes_);
  status = size >= bytes ? CL_SUCCESS : CL_INVALID_BUFFER_SIZE;
  if (status != CL_SUCCESS) return nullptr;
  do {
    const auto spare = std::ranges::find_if(spares_, [&](const Lease& block) {
      return block->size == size && block->access == access && is_idle(block);
    });
    if (spare != spares_.end()) return *spare;
  } while (is_over_budget(size) && shrink());

  Owned<cl_mem> buffer(clCreateBuffer(context_, access, size, nullptr, &status));
  if (status != CL_SUCCESS) return nullptr;
  spares_.push_back(std::make_shared<const Block>(Block{std::move(buffer), size, access}));
  bytes_ += size;
  return spares_.back();
}

void DeviceMemory::keep(const Lease& block, Version version) {
  if (version.identity == 0) return;
  const Key key = {version.identity, version.revision};
  if (const auto place = places_.find(key); place != places_.end()) evict(place->second);
  if (residents_.size() >= most_residents) evict(std::prev(residents_.end()));
  residents_.emplace_front(key, block);
  places_.emplace(key, residents_.begin());
  std::erase(spares_, block);
}

void DeviceMemory::trim() {
  while (is_over_budget(0) && shrink()) {
  }
}

void DeviceMemory::clear() { *this = DeviceMemory(context_, budget_, max_buffer_bytes_); }

bool DeviceMemory::is_over_budget(std::size_t more_bytes) const {
  return bytes_ + more_bytes > budget_ || spares_.size() > most_spares;
}

bool DeviceMemory::shrink() {
  if (const auto spare = std::ranges::find_if(spares_, is_idle); spare != spares_.end()) {
    bytes_ -= (*spare)->size;
    spares_.erase(spare);
    return true;
  }
  const auto oldest = std::find_if(residents_.rbegin(), residents_.rend(),
                                   [](const auto& resident) { return is_idle(resident.second); });
  if (oldest == residents_.rend()) return false;
  evict(std::prev(oldest.base()));
  return true;
}

void DeviceMemory::evict(Residents::iterator resident) {
  spares_.push_back(std::move(resident->second));
  places_.erase(resident->first);
  residents_.erase(resident);
}

// The buffer is never given to a kernel. It stays mapped, and is the host's side of other buffers'
// copies, which is the portable way to ask a driver for page-locked memory.
Refusal Staging::reserve(cl_context context, cl_command_queue queue, std::size_t size) {
  if (bytes_.size() >= size) return {};
  release();
  queue_ = queue;
  cl_int status = CL_SUCCESS;
  buffer_.reset(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, size, nullptr, &status));
  if (Refusal refusal = check(status, "clCreateBuffer")) return refusal;
  void* const mapped = clEnqueueMapBuffer(queue, buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                          0, size, 0, nullptr, nullptr, &status);
  if (status == CL_SUCCESS) bytes_ = {static_cast<std::byte*>(mapped), size};
  return check(status, "clEnqueueMapBuffer");
}

void Staging::release() {
  if (!bytes_.empty()) {
    clEnqueueUnmapMemObject(queue_, buffer_.get(), bytes_.data(), 0, nullptr, nullptr);
    clFinish(queue_);
  }
  bytes_ = {};
  buffer_.reset();
}

}  // namespace filldown::opencl
