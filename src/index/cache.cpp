#include "index/cache.hpp"

namespace filldown::index {
namespace {

std::size_t bytes_of(const Index& index) {
  constexpr std::size_t bookkeeping = 256;
  std::size_t bytes = bookkeeping;
  for (const Part& part : index.parts) bytes += part.size * (sizeof(double) + (part.tags ? 1 : 0));
  return bytes;
}

}  // namespace

std::shared_ptr<const Index> Cache::find(Version version) {
  const std::lock_guard lock(mutex_);
  const auto found = by_key_.find({version.identity, version.revision});
  if (found == by_key_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->index;
}

void Cache::insert(Version version, std::shared_ptr<const Index> index) {
  const Key key = {version.identity, version.revision};
  const std::size_t bytes = bytes_of(*index);
  const std::lock_guard lock(mutex_);
  if (bytes > budget_ || by_key_.contains(key)) return;
  std::list<Entry> entry = {{key, std::move(index), bytes}};
  by_key_.emplace(key, entry.begin());
  entries_.splice(entries_.begin(), entry);
  for (bytes_ += bytes; bytes_ > budget_; entries_.pop_back()) {
    bytes_ -= entries_.back().bytes;
    by_key_.erase(entries_.back().key);
  }
}

}  // namespace filldown::index
