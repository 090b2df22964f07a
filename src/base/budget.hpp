// The memory that one call may hold in arrays and computed texts.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <new>

namespace filldown {

// Safe across threads.
class Budget {
 public:
  // Whoever knows the cell turns it into an `OverBudget`.
  struct Exceeded : std::bad_alloc {};

  // Before any is taken. Until then there is no limit.
  void set_limit(std::int64_t bytes) { limit_ = bytes; }

  // Before the memory is allocated.
  void take(std::int64_t bytes) {
    if (used_.fetch_add(bytes, std::memory_order_relaxed) + bytes <= limit_) return;
    give(bytes);
    throw Exceeded();
  }
  void give(std::int64_t bytes) { used_.fetch_sub(bytes, std::memory_order_relaxed); }

 private:
  std::atomic<std::int64_t> used_ = 0;
  std::int64_t limit_ = std::numeric_limits<std::int64_t>::max();
};

// A share of a budget, which goes back when it dies. With no budget it counts nothing.
class Charge {
 public:
  explicit Charge(Budget* budget = nullptr) : budget_(budget) {}
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { set(0); }

  std::int64_t bytes() const { return bytes_; }
  void set(std::int64_t bytes) {
    if (budget_ == nullptr || bytes == bytes_) return;
    bytes > bytes_ ? budget_->take(bytes - bytes_) : budget_->give(bytes_ - bytes);
    bytes_ = bytes;
  }
  void add(std::size_t bytes) { set(bytes_ + static_cast<std::int64_t>(bytes)); }

 private:
  Budget* budget_;
  std::int64_t bytes_ = 0;
};

}  // namespace filldown
