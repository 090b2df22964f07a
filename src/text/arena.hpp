#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "base/budget.hpp"

namespace filldown {

// Bump allocation of runs of plain elements. A run stays where it is until `clear`.
template <class T>
class Arena {
 public:
  explicit Arena(Budget* budget = nullptr) : charge_(budget) {}

  T* allocate(std::size_t count) {
    if (count > last_size_ - used_) grow(count);
    T* run = last_ + used_;
    used_ += count;
    return run;
  }

  // Keeps the largest block, so that a steady workload stops allocating.
  void clear() {
    used_ = 0;
    if (blocks_.size() <= 1) return;
    blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    charge_.set(static_cast<std::int64_t>(last_size_ * sizeof(T)));
  }

 private:
  void grow(std::size_t count) {
    constexpr std::size_t smallest = 1024;
    constexpr std::size_t largest = std::size_t{1} << 24;
    const std::size_t size = std::max(count, std::clamp(2 * last_size_, smallest, largest));
    charge_.add(size * sizeof(T));
    last_ = blocks_.emplace_back(std::make_unique_for_overwrite<T[]>(size)).get();
    last_size_ = size;
    used_ = 0;
  }

  Charge charge_;
  std::vector<std::unique_ptr<T[]>> blocks_;
  T* last_ = nullptr;
  std::size_t last_size_ = 0;
  std::size_t used_ = 0;
};

}  // namespace filldown
