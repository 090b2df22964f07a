#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "index/index.hpp"

namespace filldown::index {

// Indexes by the version of all that they were built from. Past its budget it drops those that
// were used longest ago. Safe across threads.
class Cache {
 public:
  explicit Cache(std::size_t budget_bytes) : budget_(budget_bytes) {}

  std::shared_ptr<const Index> find(Version version);
  void insert(Version version, std::shared_ptr<const Index> index);

 private:
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  struct Entry {
    Key key;
    std::shared_ptr<const Index> index;
    std::size_t bytes;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  // Latest first.
  std::map<Key, std::list<Entry>::iterator> by_key_;
  std::size_t budget_;
  std::size_t bytes_ = 0;
};

}  // namespace filldown::index
