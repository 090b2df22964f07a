// A parallel, stable radix sort of doubles, ascending.
//
// Keys may be infinite, but not NaN, and there are fewer than 2^32. -0 comes out as 0. The result
// does not depend on the number of threads; a small input uses only the caller's.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/columns.hpp"
#include "base/thread_pool.hpp"

namespace filldown::index {

// Writes `keys.size()` numbers to `sorted`, which may be the keys' own memory.
void sort_numbers(std::span<const double> keys, double* sorted, ThreadPool& threads,
                  BufferPool& buffers);

struct SortedPairs {
  std::shared_ptr<double[]> keys;
  std::shared_ptr<std::uint32_t[]> payloads;
};

// Each key takes its payload along. If `payloads` is null, that is the key's position in `keys`.
SortedPairs sort_pairs(std::span<const double> keys, const std::uint32_t* payloads,
                       ThreadPool& threads, BufferPool& buffers);

}  // namespace filldown::index
