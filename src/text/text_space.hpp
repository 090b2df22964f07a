// The texts of one call, by id.
//
// Ids below the size of the host's table are the host's. Those after them are kept for the call:
// literals, and computed text that outlives its block. Ids from `first_scratch` up belong to one
// thread's TextScope and die with its next `clear`.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/kernel.hpp"
#include "filldown/dialect.hpp"
#include "filldown/value.hpp"
#include "text/arena.hpp"
#include "text/copy_text.hpp"
#include "text/text_to_number.hpp"

namespace filldown {

class BufferPool;
class TextTable;

// In UTF-16 code units, as Excel counts.
inline constexpr std::size_t max_text_length = 32'767;

// Remembers facts about versioned text tables between calls. Safe across threads.
class TextFactCache {
 public:
  TextFactCache();
  ~TextFactCache();

  struct State;
  State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

// Safe across threads, except where a member says otherwise. Allocates nothing until it is used.
class TextSpace {
 public:
  static constexpr std::uint64_t first_scratch = std::uint64_t{1} << 40;

  // `now` is that of the Recalculation.
  explicit TextSpace(const TextTable* host = nullptr, TextFactCache* cache = nullptr,
                     BufferPool* pool = nullptr, double now = 0);
  TextSpace(const TextSpace&) = delete;
  TextSpace& operator=(const TextSpace&) = delete;
  ~TextSpace();

  // Of dates that name none. What is remembered of texts as numbers holds for this year alone.
  int year() const { return year_; }
  // Of the call, for its arrays as well as its texts.
  Budget& budget() { return budget_; }
  std::uint64_t host_size() const { return host_size_; }
  std::uint64_t size() const;
  // An id that the host never gave out reads as empty text.
  std::string_view view(std::uint64_t id) const;

  // Copies text in for the rest of the call. The ids are consecutive; returns the first.
  std::uint64_t keep(std::span<const std::string_view> texts);
  Value keep(std::string_view text) { return Value::of_text(keep({&text, 1})); }

  // Equal for texts that differ in case alone. Classes of the host's texts hold for as long as its
  // table keeps its version; those of other texts hold for the call.
  std::uint32_t class_of(std::string_view text);
  // `class_of` for each of the host's ids.
  std::span<const std::uint32_t> host_classes();

  // The arrays of kernel::Env on a device, over all ids below `size()`. They need the lock, and
  // each is valid until it is asked for again.
  std::unique_lock<std::mutex> lock_arrays();
  std::span<const double> numbers(const Dialect& dialect);
  std::span<const std::uint32_t> classes();
  std::span<const std::uint32_t> ranks();
  std::span<const std::uint32_t> spellings();

 private:
  friend class TextCursor;
  struct State;
  State& state();

  const TextTable* host_;
  TextFactCache* cache_;
  BufferPool* pool_;
  std::uint64_t host_size_;
  int year_;
  Budget budget_;
  std::atomic<State*> state_ = nullptr;  // Owned; made on first use.
};

// Reads a TextSpace, and is quick for kept texts whose ids lie close together. For one thread.
class TextCursor {
 public:
  explicit TextCursor(const TextSpace& space) : space_(&space) {}

  std::string_view view(std::uint64_t id) {
    return id - first_ < run_.size() ? run_[id - first_] : seek(id);
  }

 private:
  std::string_view seek(std::uint64_t id);

  const TextSpace* space_;
  std::uint64_t first_ = 0;
  std::span<const std::string_view> run_;
};

// One thread's view of a TextSpace, with room for short-lived text. Allocates nothing until it is
// used.
class TextScope {
 public:
  TextScope(TextSpace& space, const Dialect& dialect);
  TextScope(const TextScope&) = delete;
  TextScope& operator=(const TextScope&) = delete;
  ~TextScope();

  TextSpace& space() const { return *space_; }
  const Dialect& dialect() const { return dialect_; }
  CurrentYear& year() { return year_; }
  kernel::Env env() { return {dialect_bits_, this}; }

  // Stays valid as long as the id does.
  std::string_view view(double id) const {
    const std::uint64_t whole = id_in(id);
    const std::uint64_t index = whole - TextSpace::first_scratch;
    return index < texts_.size() ? texts_[index] : space_->view(whole);
  }
  // A double that is no id at all becomes one that nothing has.
  static std::uint64_t id_in(double id) {
    return id >= 0 && id < 0x1p53 ? static_cast<std::int64_t>(id) : TextSpace::first_scratch - 1;
  }

  // Copies `first` followed by `second` into scratch. Past `max_text_length` it gives #VALUE!.
  [[gnu::always_inline]] Value make(std::string_view first, std::string_view second = {}) {
    const std::size_t size = first.size() + second.size();
    char* text = allocate(size);
    copy_text(second, copy_text(first, text));
    return adopt({text, size});
  }
  // As `make` with no copy, for text that lasts until `clear`: bytes from `allocate`, or a part of
  // another text.
  [[gnu::always_inline]] Value adopt(std::string_view text) {
    if (text.size() > max_text_length && is_too_long(text)) [[unlikely]] {
      return Value::of_error(Error::value);
    }
    const auto id = static_cast<std::int64_t>(TextSpace::first_scratch + texts_.size());
    if (texts_.size() == texts_.capacity()) make_room();
    texts_.emplace_back(text.data(), text.size());
    return {static_cast<double>(id), Tag::text};
  }
  char* allocate(std::size_t size) { return bytes_.allocate(size); }
  // An empty string to build one text in, which keeps its memory from one use to the next.
  std::string& draft() {
    draft_.clear();
    return draft_;
  }

  // Moves scratch text into the space; other values pass unchanged.
  Value keep(Value value);
  void keep(double* numbers, const Tag* tags, int count);
  // Forgets all scratch text, and ends the life of every kernel::Spelling.
  void clear();

  struct Scratch;
  Scratch& scratch();

 private:
  static bool is_too_long(std::string_view text);
  void make_room();

  TextSpace* space_;
  Dialect dialect_;
  int dialect_bits_;
  CurrentYear year_;
  Arena<char> bytes_;
  Charge for_texts_;
  std::vector<std::string_view> texts_;
  std::string draft_;
  std::unique_ptr<Scratch> scratch_;
};

// The dialect as kernel::Env holds it.
int dialect_bits(const Dialect& dialect);

}  // namespace filldown
