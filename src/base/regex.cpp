#include "base/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <new>

namespace filldown {
namespace {

// Steps, not time, so that an outcome never depends on the machine. For that reason too there is no
// JIT, which counts differently and is not available everywhere.
constexpr std::uint32_t step_limit = 1'000'000;
constexpr std::uint32_t heap_limit_in_kib = 32 * 1024;
constexpr std::size_t cached_patterns = 64;

template <class T, auto Free>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;

// PCRE2 counts afresh from each place where a match may start. So the places share the limit, and
// each gets enough besides to pass over the text.
std::uint32_t steps_per_start(std::size_t starts) {
  constexpr std::size_t short_text = 16;
  const std::size_t share = step_limit * short_text / (starts + short_text);
  return static_cast<std::uint32_t>(std::min<std::size_t>(step_limit, share + 4 * starts));
}

PCRE2_SPTR bytes_of(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

}  // namespace

struct Regex::Compiled {
  Owned<pcre2_code, pcre2_code_free> code;
  Owned<pcre2_match_data, pcre2_match_data_free> match;
  Owned<pcre2_match_context, pcre2_match_context_free> limits;
};

Regex::Regex(std::string_view pattern, Options options)
    : options_(options), compiled_(std::make_unique<Compiled>()) {
  std::uint32_t flags = PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C;
  if (options.ignore_case) flags |= PCRE2_CASELESS;
  if (options.whole_text) flags |= PCRE2_ANCHORED | PCRE2_ENDANCHORED;
  int failure = 0;
  PCRE2_SIZE position = 0;
  auto& [code, match, limits] = *compiled_;
  code.reset(pcre2_compile(bytes_of(pattern), pattern.size(), flags, &failure, &position, nullptr));
  if (!code) return;
  match.reset(pcre2_match_data_create_from_pattern(code.get(), nullptr));
  limits.reset(pcre2_match_context_create(nullptr));
  if (!match || !limits) throw std::bad_alloc();
  pcre2_set_heap_limit(limits.get(), heap_limit_in_kib);
}

Regex::~Regex() = default;

Regex::Outcome Regex::search(std::string_view text, std::size_t offset) {
  const auto& [code, match, limits] = *compiled_;
  if (!code) return Outcome::invalid_pattern;
  if (offset > text.size()) return Outcome::absent;
  text_ = text;
  pcre2_set_match_limit(limits.get(), steps_per_start(options_.whole_text ? 0 : text.size()));
  const int status =
      pcre2_match(code.get(), bytes_of(text), text.size(), offset, 0, match.get(), limits.get());
  if (status < 0) return status == PCRE2_ERROR_NOMATCH ? Outcome::absent : Outcome::too_costly;
  // PCRE2 takes a byte that is not UTF-8 for an end of the text.
  const bool falls_short =
      options_.whole_text &&
      pcre2_get_ovector_pointer(match.get())[1] - pcre2_get_startchar(match.get()) < text.size();
  return falls_short ? Outcome::absent : Outcome::found;
}

int Regex::group_count() const {
  if (!compiled_->match) return 0;
  return static_cast<int>(pcre2_get_ovector_count(compiled_->match.get())) - 1;
}

std::optional<std::string_view> Regex::group(int index) const {
  if (index < 0 || index > group_count()) return {};
  const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(compiled_->match.get());
  ends += 2 * static_cast<std::size_t>(index);
  if (ends[0] == PCRE2_UNSET) return {};
  return text_.substr(ends[0], ends[1] - ends[0]);
}

Regex& RegexCache::get(std::string_view pattern, Regex::Options options) {
  if (const auto known = patterns_.find(pattern); known != patterns_.end()) {
    if (known->second.options() == options) return known->second;
    patterns_.erase(known);
  }
  if (patterns_.size() == cached_patterns) patterns_.clear();
  return patterns_.try_emplace(std::string(pattern), pattern, options).first->second;
}

}  // namespace filldown
