// The texts of one call, by id.
//
// Ids below the size of the host's table are the host's. Those after them are kept for the call:
// literals, and computed text that outlives its block. Ids from `first_scratch` up belong to one
// thread's TextScope and die with its next `clear`.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "base/kernel.hpp"
#include "filldown/dialect.hpp"
#include "filldown/value.hpp"

namespace filldown {

class TextTable;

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

  explicit TextSpace(const TextTable* host = nullptr, TextFactCache* cache = nullptr);
  TextSpace(const TextSpace&) = delete;
  TextSpace& operator=(const TextSpace&) = delete;
  ~TextSpace();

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

  // The arrays of kernel::Env on a device, over all ids below `size()`. Each is valid until the
  // next `keep`, and none may be asked for while another thread uses the space.
  std::span<const double> numbers(const Dialect& dialect);
  std::span<const std::uint32_t> classes();
  std::span<const std::uint32_t> ranks();
  std::span<const std::uint32_t> spellings();

 private:
  struct State;
  State& state();

  const TextTable* host_;
  TextFactCache* cache_;
  std::uint64_t host_size_;
  std::atomic<State*> state_ = nullptr;  // Owned; made on first use.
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
  kernel::Env env() { return {dialect_bits_, this}; }

  // Stays valid as long as the id does.
  std::string_view view(double id) const;
  // Copies `first` followed by `second` into scratch. Past `max_text_length` it gives #VALUE!.
  Value make(std::string_view first, std::string_view second = {});
  // Moves scratch text into the space; other values pass unchanged.
  Value keep(Value value);
  void keep(double* numbers, const Tag* tags, int count);
  // Forgets all scratch text, and ends the life of every kernel::Spelling.
  void clear();

  struct Scratch;
  Scratch& scratch();

 private:
  TextSpace* space_;
  Dialect dialect_;
  int dialect_bits_;
  std::unique_ptr<Scratch> scratch_;
};

// In UTF-16 code units, as Excel counts.
inline constexpr std::size_t max_text_length = 32'767;

// The dialect as kernel::Env holds it.
int dialect_bits(const Dialect& dialect);

}  // namespace filldown
