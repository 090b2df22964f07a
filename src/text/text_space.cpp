#include "text/text_space.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <limits>
#include <mutex>
#include <new>
#include <unordered_map>
#include <utility>

#include "base/columns.hpp"
#include "text/arena.hpp"
#include "text/text_facts.hpp"
#include "text/text_runs.hpp"
#include "text/unicode.hpp"

namespace filldown {
namespace {

std::string_view copy_into(Arena<char>& arena, std::string_view text) {
  char* copy = arena.allocate(text.size());
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

// A list of texts that threads may add to while others read: entries never move, because they lie
// in segments that double in size. The memory is pooled, since fresh pages cost more than the
// texts.
class KeptTexts {
 public:
  KeptTexts(BufferPool pool, Budget& budget) : pool_(std::move(pool)), budget_(budget) {}

  std::uint64_t size() const { return size_.load(std::memory_order_acquire); }

  std::string_view at(std::uint64_t index) const {
    if (index >= size()) return {};
    const auto [segment, offset] = place_of(index);
    return segments_[segment].get()[offset];
  }

  // The texts of the segment that holds an index, and the index of the first.
  std::pair<std::span<const std::string_view>, std::uint64_t> around(std::uint64_t index) const {
    const auto [segment, offset] = place_of(index);
    const std::uint64_t first = index - offset;
    return {{segments_[segment].get(), std::min(size() - first, first_segment << segment)}, first};
  }

  // Returns the index of the first. The bytes are copied while no lock is held.
  std::uint64_t append(std::span<const std::string_view> texts) {
    std::size_t bytes = 0;
    for (const std::string_view text : texts) bytes += text.size();
    budget_.take(static_cast<std::int64_t>(bytes + texts.size_bytes()));
    char* const copies = reserve(bytes);
    copy_texts(
        texts.size(), [&](std::size_t i) { return texts[i]; }, copies);
    return enter(texts, copies);
  }

 private:
  static constexpr std::uint64_t first_segment = 32;
  using Entry = std::string_view;

  static std::pair<std::size_t, std::size_t> place_of(std::uint64_t index) {
    const std::size_t segment = std::bit_width(index / first_segment + 1) - 1;
    return {segment, index + first_segment - (first_segment << segment)};
  }

  // It is held for a microsecond, and a thread that went to sleep would lose many more.
  std::unique_lock<std::mutex> lock_eagerly() {
    constexpr int most_tries = 200;
    for (int i = 0; i < most_tries; ++i) {
      if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
    }
    return std::unique_lock(mutex_);
  }

  char* reserve(std::size_t bytes) {
    const auto lock = lock_eagerly();
    if (bytes > free_.size()) {
      constexpr std::size_t most_doublings = 14;
      const std::size_t usual = std::size_t{512} << std::min(blocks_.size(), most_doublings);
      const std::size_t size = std::max(bytes, usual);
      free_ = {blocks_.emplace_back(pool_.take<char>(size)).get(), size};
    }
    return std::exchange(free_, free_.subspan(bytes)).data();
  }

  std::uint64_t enter(std::span<const std::string_view> texts, const char* copies) {
    const auto lock = lock_eagerly();
    const std::uint64_t first = size_.load(std::memory_order_relaxed);
    std::uint64_t index = first;
    while (!texts.empty()) {
      const auto [segment, offset] = place_of(index);
      const std::size_t capacity = first_segment << segment;
      if (!segments_[segment]) segments_[segment] = pool_.take<Entry>(capacity);
      const std::size_t count = std::min(texts.size(), capacity - offset);
      Entry* entry = segments_[segment].get() + offset;
      for (const std::string_view text : texts.first(count)) {
        *entry++ = {copies, text.size()};
        copies += text.size();
      }
      texts = texts.subspan(count);
      index += count;
    }
    size_.store(index, std::memory_order_release);
    return first;
  }

  BufferPool pool_;
  Budget& budget_;
  std::mutex mutex_;
  std::array<std::shared_ptr<Entry[]>, std::bit_width(TextSpace::first_scratch)> segments_;
  std::vector<std::shared_ptr<char[]>> blocks_;
  std::span<char> free_;
  std::atomic<std::uint64_t> size_ = 0;
};

// Classes for texts that the host has nothing like.
class OtherClasses {
 public:
  // Counts from zero.
  std::uint32_t of(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = classes_.find(text); known != classes_.end()) return known->second;
    const auto next = static_cast<std::uint32_t>(classes_.size());
    classes_.emplace(copy_into(bytes_, text), next);
    return next;
  }

 private:
  struct IgnoringCase {
    std::size_t operator()(std::string_view text) const { return hash_ignoring_case(text); }
    bool operator()(std::string_view a, std::string_view b) const {
      return equal_ignoring_case(a, b);
    }
  };

  std::mutex mutex_;
  Arena<char> bytes_;
  std::unordered_map<std::string_view, std::uint32_t, IgnoringCase, IgnoringCase> classes_;
};

// The first texts of a space, as a table.
class FirstTexts : public TextTable {
 public:
  FirstTexts(const TextSpace& space, std::uint64_t size, Version version = {})
      : space_(&space), size_(static_cast<std::uint32_t>(size)), version_(version) {}

  std::uint32_t size() const override { return size_; }
  std::string_view text(std::uint32_t id) const override { return space_->view(id); }
  Version version() const override { return version_; }

 private:
  const TextSpace* space_;
  std::uint32_t size_;
  Version version_;
};

// The host's table as it was when the call began; empty if there is none.
FirstTexts host_texts(const TextSpace& space, const TextTable* host) {
  return {space, space.host_size(), host != nullptr ? host->version() : Version{}};
}

// The host's array of a fact serves as it is until the call keeps text of its own.
template <class Fact>
struct Extended {
  std::shared_ptr<const Fact> host;
  std::optional<Fact> all;

  auto by_id(const TextSpace& space) {
    if (space.size() == host->size()) return host->by_id();
    if (!all) all = *host;
    all->extend(FirstTexts(space, space.size()));
    return all->by_id();
  }
};

}  // namespace

struct TextSpace::State {
  State(BufferPool pool, Budget& budget) : kept(std::move(pool), budget) {}

  KeptTexts kept;

  std::mutex classifying;
  std::atomic<bool> is_classified = false;
  std::shared_ptr<const TextClasses> host_classes;
  OtherClasses other_classes;

  std::mutex arrays;
  std::vector<std::uint32_t> classes;
  Extended<TextRanks> ranks;
  std::vector<std::pair<Dialect, Extended<TextNumbers>>> numbers;
  std::vector<std::uint32_t> spellings;
};

TextSpace::TextSpace(const TextTable* host, TextFactCache* cache, BufferPool* pool, double now)
    : host_(host),
      cache_(cache),
      pool_(pool),
      host_size_(host != nullptr ? host->size() : 0),
      year_(year_of_clock(now)) {}

TextSpace::~TextSpace() { delete state_.load(); }

TextSpace::State& TextSpace::state() {
  State* current = state_.load(std::memory_order_acquire);
  if (current != nullptr) return *current;
  auto fresh = std::make_unique<State>(pool_ != nullptr ? *pool_ : BufferPool(), budget_);
  return state_.compare_exchange_strong(current, fresh.get()) ? *fresh.release() : *current;
}

std::uint64_t TextSpace::size() const {
  const State* current = state_.load(std::memory_order_acquire);
  return host_size_ + (current != nullptr ? current->kept.size() : 0);
}

std::string_view TextSpace::view(std::uint64_t id) const {
  if (id < host_size_) return host_->text(static_cast<std::uint32_t>(id));
  const State* current = state_.load(std::memory_order_acquire);
  return current != nullptr ? current->kept.at(id - host_size_) : std::string_view();
}

std::string_view TextCursor::seek(std::uint64_t id) {
  if (id < space_->host_size_ || id >= space_->size()) return space_->view(id);
  std::tie(run_, first_) = space_->state_.load()->kept.around(id - space_->host_size_);
  first_ += space_->host_size_;
  return run_[id - first_];
}

std::uint64_t TextSpace::keep(std::span<const std::string_view> texts) {
  return host_size_ + state().kept.append(texts);
}

std::span<const std::uint32_t> TextSpace::host_classes() {
  if (host_size_ == 0) return {};
  State& s = state();
  if (!s.is_classified.load(std::memory_order_acquire)) {
    const std::scoped_lock lock(s.classifying);
    if (!s.host_classes) s.host_classes = classes_of(host_texts(*this, host_), cache_);
    s.is_classified.store(true, std::memory_order_release);
  }
  return s.host_classes->by_id();
}

std::uint32_t TextSpace::class_of(std::string_view text) {
  State& s = state();
  if (!host_classes().empty()) {
    if (const auto found = s.host_classes->find(*host_, text)) return *found;
  }
  return static_cast<std::uint32_t>(host_size_) + s.other_classes.of(text);
}

std::unique_lock<std::mutex> TextSpace::lock_arrays() { return std::unique_lock(state().arrays); }

std::span<const std::uint32_t> TextSpace::classes() {
  const std::span<const std::uint32_t> of_host = host_classes();
  if (size() == host_size_) return of_host;
  std::vector<std::uint32_t>& all = state().classes;
  if (all.empty()) all.assign(of_host.begin(), of_host.end());
  while (all.size() < size()) all.push_back(class_of(view(all.size())));
  return all;
}

std::span<const double> TextSpace::numbers(const Dialect& dialect) {
  auto& known = state().numbers;
  auto found = std::ranges::find_if(known, [&](const auto& each) { return each.first == dialect; });
  if (found == known.end()) {
    found = known.insert(found,
                         {dialect, {numbers_of(host_texts(*this, host_), cache_, dialect, year_)}});
  }
  return found->second.by_id(*this);
}

std::span<const std::uint32_t> TextSpace::ranks() {
  Extended<TextRanks>& known = state().ranks;
  if (!known.host) known.host = ranks_of(host_texts(*this, host_), cache_);
  return known.by_id(*this);
}

std::span<const std::uint32_t> TextSpace::spellings() {
  State& s = state();
  const std::uint64_t count = size();
  // The first offset is where the offsets end, which tells how many texts they cover.
  if (!s.spellings.empty() && s.spellings.front() == count + 1) return s.spellings;
  std::uint64_t bound = count + 1;
  for (std::uint64_t id = 0; id < count; ++id) bound += view(id).size();
  if (bound > std::numeric_limits<std::uint32_t>::max()) throw std::bad_alloc();
  s.spellings.resize(bound);
  std::size_t end = count + 1;
  for (std::uint64_t id = 0; id < count; ++id) {
    s.spellings[id] = static_cast<std::uint32_t>(end);
    end += fold_text(view(id), s.spellings.data() + end);
  }
  s.spellings[count] = static_cast<std::uint32_t>(end);
  s.spellings.resize(end);
  return s.spellings;
}

}  // namespace filldown
