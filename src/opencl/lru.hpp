#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

namespace filldown::opencl {

// Keeps the most recently used objects. Safe across threads; an object that is dropped lives on
// while somebody holds it.
template <class T>
class Lru {
 public:
  explicit Lru(std::size_t capacity) : capacity_(capacity) {}

  // Keeps and gives `choose(kept)`, where `kept` is what the key had, or null. `choose` runs under
  // the lock, so that threads that ask for the same key get the same object.
  template <class Choose>
  std::shared_ptr<T> use(std::uint64_t key, Choose choose) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = places_.find(key); found != places_.end()) {
      recent_.splice(recent_.begin(), recent_, found->second);
    } else {
      recent_.emplace_front(key, nullptr);
      places_.emplace(key, recent_.begin());
    }
    if (recent_.size() > capacity_) {
      places_.erase(recent_.back().first);
      recent_.pop_back();
    }
    std::shared_ptr<T>& kept = recent_.front().second;
    return kept = choose(kept);
  }

 private:
  using Entries = std::list<std::pair<std::uint64_t, std::shared_ptr<T>>>;

  std::size_t capacity_;
  std::mutex mutex_;
  Entries recent_;
  std::unordered_map<std::uint64_t, typename Entries::iterator> places_;
};

}  // namespace filldown::opencl
