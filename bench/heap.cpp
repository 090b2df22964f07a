#include "bench/heap.hpp"

#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <new>

namespace filldown::bench {
namespace {

// The allocation functions are global, so their state has to be. Outside a measurement they only
// read `watching`, and timings pay for no shared writes.
std::atomic<bool> watching;
std::atomic<std::int64_t> level;
std::atomic<std::int64_t> peak;

void count(void* block, int sign) {
  if (!watching.load(std::memory_order_relaxed)) return;
  const std::int64_t now = level += sign * static_cast<std::int64_t>(malloc_usable_size(block));
  std::int64_t highest = peak;
  while (now > highest && !peak.compare_exchange_weak(highest, now)) {
  }
}

void* acquired(void* block) {
  if (!block) throw std::bad_alloc();
  count(block, +1);
  return block;
}

void release(void* block) {
  count(block, -1);
  std::free(block);
}

}  // namespace

std::int64_t peak_heap_bytes(const std::function<void()>& work) {
  level = 0;
  peak = 0;
  watching = true;
  work();
  watching = false;
  return peak;
}

}  // namespace filldown::bench

// The standard defines the array and nothrow forms in terms of these.

void* operator new(std::size_t size) { return filldown::bench::acquired(std::malloc(size)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return filldown::bench::acquired(memalign(static_cast<std::size_t>(alignment), size));
}
void operator delete(void* block) noexcept { filldown::bench::release(block); }
void operator delete(void* block, std::size_t) noexcept { filldown::bench::release(block); }
void operator delete(void* block, std::align_val_t) noexcept { filldown::bench::release(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept {
  filldown::bench::release(block);
}
