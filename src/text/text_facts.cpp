#include "text/text_facts.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

#include "base/prefetch.hpp"
#include "text/text_to_number.hpp"
#include "text/unicode.hpp"

namespace filldown {
namespace {

std::uint32_t short_hash(std::string_view text) {
  return static_cast<std::uint32_t>(hash_ignoring_case(text));
}

// All that a fact may depend on, besides the texts.
struct Reading {
  Dialect dialect;
  int year = 0;

  bool operator==(const Reading&) const = default;
};

// One kind of fact about the few tables that were used last.
template <class Fact>
class Shelf {
 public:
  // `empty` is where a new fact starts from. Facts are built under the lock, so that calls that
  // need the same one do the work once.
  std::shared_ptr<const Fact> get(const TextTable& table, const Reading& reading, Fact empty) {
    const Version version = table.version();
    const std::scoped_lock lock(mutex_);
    // The entry is off the shelf while it changes, so that an exception leaves no half of one.
    std::shared_ptr<Fact> fact = take(version, reading);
    if (!fact || fact->size() > table.size()) fact = std::make_shared<Fact>(std::move(empty));
    const bool is_lent = fact.use_count() > 1;
    if (fact->size() < table.size()) {
      // Copying the pointer acquires its count, which orders this after the last reader's release.
      const std::shared_ptr<Fact> grown = is_lent ? std::make_shared<Fact>(*fact) : fact;
      grown->extend(table);
      fact = grown;
    }
    if (entries_.size() == capacity) entries_.erase(entries_.begin());
    entries_.push_back({version, reading, fact});
    return fact;
  }

 private:
  static constexpr std::size_t capacity = 4;
  struct Entry {
    Version version;
    Reading reading;
    std::shared_ptr<Fact> fact;
  };

  // Removes what is known of the table, and returns it if it is still true.
  std::shared_ptr<Fact> take(Version version, const Reading& reading) {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.version.identity == version.identity && entry.reading == reading;
    });
    if (found == entries_.end()) return nullptr;
    std::shared_ptr<Fact> fact = found->version == version ? std::move(found->fact) : nullptr;
    entries_.erase(found);
    return fact;
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;  // The latest last.
};

}  // namespace

struct TextFactCache::State {
  Shelf<TextClasses> classes;
  Shelf<TextRanks> ranks;
  Shelf<TextNumbers> numbers;
};

TextFactCache::TextFactCache() : state_(std::make_unique<State>()) {}
TextFactCache::~TextFactCache() = default;

namespace {

template <class Fact>
std::shared_ptr<const Fact> fact_of(const TextTable& table, TextFactCache* cache,
                                    Shelf<Fact> TextFactCache::State::*shelf, Fact empty = {},
                                    const Reading& reading = {}) {
  if (cache != nullptr && table.version().identity != 0) {
    return (cache->state().*shelf).get(table, reading, std::move(empty));
  }
  empty.extend(table);
  return std::make_shared<Fact>(std::move(empty));
}

}  // namespace

std::shared_ptr<const TextClasses> classes_of(const TextTable& table, TextFactCache* cache) {
  return fact_of(table, cache, &TextFactCache::State::classes);
}

std::shared_ptr<const TextRanks> ranks_of(const TextTable& table, TextFactCache* cache) {
  return fact_of(table, cache, &TextFactCache::State::ranks);
}

std::shared_ptr<const TextNumbers> numbers_of(const TextTable& table, TextFactCache* cache,
                                              const Dialect& dialect, int year) {
  return fact_of(table, cache, &TextFactCache::State::numbers, TextNumbers(dialect, year),
                 {dialect, year});
}

std::size_t TextClasses::probe(const TextTable& table, std::string_view text,
                               std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  for (; slots_[at].id != vacant; at = (at + 1) & mask) {
    if (slots_[at].hash == hash && equal_ignoring_case(table.text(slots_[at].id), text)) break;
  }
  return at;
}

void TextClasses::reserve(std::size_t count) {
  if (2 * count <= slots_.size()) return;
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * count)));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.id == vacant) continue;
    std::size_t at = slot.hash & mask;
    while (slots_[at].id != vacant) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

void TextClasses::extend(const TextTable& table) {
  const auto first = static_cast<std::uint32_t>(size());
  const std::uint32_t end = table.size();
  reserve(end);
  classes_.resize(end);
  // Hashes wait where their classes will go, so that slots can be fetched ahead of their turn.
  for (std::uint32_t id = first; id < end; ++id) classes_[id] = short_hash(table.text(id));
  constexpr std::uint32_t lead = 16;
  for (std::uint32_t id = first; id < end; ++id) {
    if (end - id > lead) prefetch(&slots_[classes_[id + lead] & (slots_.size() - 1)]);
    Slot& slot = slots_[probe(table, table.text(id), classes_[id])];
    if (slot.id == vacant) slot = {classes_[id], id};
    classes_[id] = slot.id;
  }
}

std::optional<std::uint32_t> TextClasses::find(const TextTable& table,
                                               std::string_view text) const {
  if (slots_.empty()) return {};
  const std::uint32_t id = slots_[probe(table, text, short_hash(text))].id;
  return id != vacant ? std::optional(id) : std::nullopt;
}

void TextNumbers::extend(const TextTable& table) {
  for (auto id = static_cast<std::uint32_t>(size()), end = table.size(); id < end; ++id) {
    numbers_.push_back(text_to_number(table.text(id), dialect_, &year_));
  }
}

// Sorts the new texts and bisects for each among the old, so that a few cost a few comparisons.
void TextRanks::extend(const TextTable& table) {
  const auto before = [](std::string_view a, std::string_view b) { return collate(a, b) < 0; };
  const auto text_of = [&table](std::uint32_t id) { return table.text(id); };
  struct Added {
    CollationKey key;
    std::string_view text;
    std::uint32_t id;
  };
  std::vector<Added> added;
  for (auto id = static_cast<std::uint32_t>(size()), end = table.size(); id < end; ++id) {
    const std::string_view text = table.text(id);
    added.push_back({collation_key(text), text, id});
  }
  if (added.empty()) return;
  std::ranges::sort(added, [&](const Added& a, const Added& b) {
    if (a.key[0] != b.key[0]) return a.key[0] < b.key[0];
    return a.key[1] != b.key[1] ? a.key[1] < b.key[1] : before(a.text, b.text);
  });

  const std::size_t old_size = size();
  ranks_.resize(table.size());
  std::vector<std::uint32_t> merged;
  std::vector<std::uint32_t> new_rank;  // By old rank.
  auto old = sorted_.begin();
  const auto copy_old_until = [&](auto stop) {
    for (; old != stop; ++old) {
      new_rank.push_back(static_cast<std::uint32_t>(merged.size()));
      merged.push_back(*old);
    }
  };
  for (const auto& [key, text, id] : added) {
    copy_old_until(std::ranges::upper_bound(old, sorted_.end(), text, before, text_of));
    if (merged.empty() || table.text(merged.back()) != text) merged.push_back(id);
    ranks_[id] = static_cast<std::uint32_t>(merged.size() - 1);
  }
  copy_old_until(sorted_.end());
  for (std::size_t id = 0; id < old_size; ++id) ranks_[id] = new_rank[ranks_[id]];
  sorted_ = std::move(merged);
}

}  // namespace filldown
