#include <xxhash.h>

#include <bit>
#include <cstring>
#include <deque>
#include <string>
#include <vector>

#include "filldown/columns.hpp"

namespace filldown {
namespace {

// Enough to tell short texts apart without reading them again.
struct TextKey {
  static constexpr std::size_t most_whole_bytes = 16;

  std::uint64_t head = 0;
  std::uint64_t tail = 0;
  std::size_t size = 0;

  std::uint64_t hash() const {
    return (head * 0x9e37'79b9'7f4a'7c15 + std::rotl(tail, 29) + size) * 0xbf58'476d'1ce4'e5b9;
  }

  bool operator==(const TextKey& other) const {
    return ((head ^ other.head) | (tail ^ other.tail) | (size ^ other.size)) == 0;
  }
};

template <class Word>
TextKey ends_of(std::string_view text) {
  Word head = 0;
  Word tail = 0;
  std::memcpy(&head, text.data(), sizeof head);
  std::memcpy(&tail, text.data() + text.size() - sizeof tail, sizeof tail);
  return {head, tail, text.size()};
}

[[gnu::always_inline]] inline TextKey key_of(std::string_view text) {
  const std::size_t size = text.size();
  if (size > TextKey::most_whole_bytes) return {XXH3_64bits(text.data(), size), 0, size};
  if (size >= 8) return ends_of<std::uint64_t>(text);
  if (size >= 4) return ends_of<std::uint32_t>(text);
  if (size >= 2) return ends_of<std::uint16_t>(text);
  return size == 1 ? ends_of<std::uint8_t>(text) : TextKey{};
}

}  // namespace

// Open addressing, for a host may intern every row of a column.
struct [[gnu::visibility("hidden")]] InternedTexts::State {
  static constexpr std::uint32_t none = 0xffff'ffff;
  // So that few searches take a second step, which is a branch that cannot be predicted.
  static constexpr std::size_t slots_a_text = 16;

  // The slot that has the text, or else the one that it would take.
  [[gnu::always_inline]] std::uint32_t& slot_of(const TextKey& key, std::string_view text) {
    for (std::size_t at = key.hash() >> shift;; at = (at + 1) & (slots.size() - 1)) {
      std::uint32_t& id = slots[at];
      if (id == none) return id;
      if (keys[id] == key && (text.size() <= TextKey::most_whole_bytes || texts[id] == text))
        return id;
    }
  }

  [[gnu::noinline]] std::uint32_t find_or_add(std::string_view text) {
    const TextKey key = key_of(text);
    if (const std::uint32_t id = slot_of(key, text); id != none) return id;
    if (keys.size() * slots_a_text >= slots.size()) {
      keys.reserve(2 * keys.size());
      slots = std::vector(2 * slots.size(), none);
      --shift;
      for (std::uint32_t id = 0; id < keys.size(); ++id) slot_of(keys[id], texts[id]) = id;
    }
    texts.emplace_back(text);
    keys.push_back(key);
    return slot_of(key, text) = static_cast<std::uint32_t>(keys.size() - 1);
  }

  // A deque never moves its strings, so views of them last.
  std::deque<std::string> texts;
  // With room for all that the slots allow, so that a failed allocation changes nothing.
  std::vector<TextKey> keys;
  std::vector<std::uint32_t> slots = std::vector(slots_a_text, none);
  int shift = 64 - std::countr_zero(slots_a_text);
};

InternedTexts::InternedTexts() : state_(std::make_unique<State>()) { state_->keys.reserve(1); }
InternedTexts::~InternedTexts() = default;

Value InternedTexts::intern(std::string_view text) {
  // A short text that is known needs no call.
  const bool is_short = text.size() <= TextKey::most_whole_bytes;
  const std::uint32_t id = is_short ? state_->slot_of(key_of(text), text) : State::none;
  return Value::of_text(id != State::none ? id : state_->find_or_add(text));
}

std::uint32_t InternedTexts::size() const {
  return static_cast<std::uint32_t>(state_->keys.size());
}

std::string_view InternedTexts::text(std::uint32_t id) const {
  return id < size() ? std::string_view(state_->texts[id]) : std::string_view();
}

}  // namespace filldown
