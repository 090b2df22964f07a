#include <deque>
#include <string>
#include <unordered_map>

#include "filldown/columns.hpp"

namespace filldown {

struct [[gnu::visibility("hidden")]] InternedTexts::State {
  // A deque never moves its strings, so the keys can point into them.
  std::deque<std::string> texts;
  std::unordered_map<std::string_view, std::uint32_t> ids;
};

InternedTexts::InternedTexts() : state_(std::make_unique<State>()) {}
InternedTexts::~InternedTexts() = default;

Value InternedTexts::intern(std::string_view text) {
  auto known = state_->ids.find(text);
  if (known == state_->ids.end()) {
    const std::uint32_t id = size();
    known = state_->ids.emplace(state_->texts.emplace_back(text), id).first;
  }
  return Value::of_text(known->second);
}

std::uint32_t InternedTexts::size() const {
  return static_cast<std::uint32_t>(state_->texts.size());
}

std::string_view InternedTexts::text(std::uint32_t id) const {
  return id < size() ? std::string_view(state_->texts[id]) : std::string_view();
}

}  // namespace filldown
