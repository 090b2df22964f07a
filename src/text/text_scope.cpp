// TextScope, and the facts about text that bodies ask of it.
#include <algorithm>
#include <unordered_map>
#include <vector>

#include "text/arena.hpp"
#include "text/number_format.hpp"
#include "text/regex.hpp"
#include "text/text_runs.hpp"
#include "text/text_space.hpp"
#include "text/text_to_number.hpp"
#include "text/unicode.hpp"

namespace filldown::kernel {
#include "core/criteria.cl"
}

namespace filldown {
namespace {

bool is_scratch(double number, Tag tag) {
  return tag == Tag::text && number >= static_cast<double>(TextSpace::first_scratch);
}

// Folds each text once, so that a loop over a range needs no memory for each visit.
class Spellings {
 public:
  explicit Spellings(Budget* budget = nullptr) : letters_(budget) {}

  kernel::Spelling of(std::uint64_t id, std::string_view text) {
    if (const auto known = by_id_.find(id); known != by_id_.end()) return known->second;
    std::uint32_t* letters = letters_.allocate(text.size());
    bytes_ += sizeof(*letters) * text.size() + bytes_per_entry;
    return by_id_[id] = {letters, static_cast<int>(fold_text(text, letters))};
  }

  void clear_if_above(std::size_t bytes) {
    if (bytes_ <= bytes) return;
    by_id_.clear();
    letters_.clear();
    bytes_ = 0;
  }

 private:
  static constexpr std::size_t bytes_per_entry = 48;

  std::unordered_map<std::uint64_t, kernel::Spelling> by_id_;
  Arena<std::uint32_t> letters_;
  std::size_t bytes_ = 0;
};

}  // namespace

struct TextScope::Scratch {
  explicit Scratch(Budget& budget) : scratch_spellings(&budget) {}

  std::span<const std::uint32_t> host_classes;
  std::vector<std::string_view> to_keep;
  Spellings scratch_spellings;
  Spellings lasting_spellings;
  RegexCache patterns;
  NumberFormatCache formats;
};

int dialect_bits(const Dialect& dialect) {
  int bits = static_cast<int>(dialect.epoch) * kernel::EPOCH_1899_12_30;
  if (dialect.open_formula) bits |= kernel::OPEN_FORMULA;
  if (dialect.case_sensitive) bits |= kernel::CASE_SENSITIVE;
  if (!dialect.match_whole_cell) bits |= kernel::MATCH_PART;
  if (dialect.patterns == Dialect::Patterns::wildcards) bits |= kernel::WILDCARDS;
  if (dialect.patterns == Dialect::Patterns::regular_expressions) {
    bits |= kernel::REGULAR_EXPRESSIONS;
  }
  if (dialect.text_as_number == Dialect::TextAsNumber::zero) bits |= kernel::TEXT_IS_ZERO;
  return bits | (dialect.first_short_year - kernel::USUAL_SHORT_YEAR) << kernel::SHORT_YEAR_SHIFT;
}

TextScope::TextScope(TextSpace& space, const Dialect& dialect)
    : space_(&space),
      dialect_(dialect),
      dialect_bits_(dialect_bits(dialect)),
      year_(space.year()),
      bytes_(&space.budget()),
      for_texts_(&space.budget()) {}

TextScope::~TextScope() = default;

TextScope::Scratch& TextScope::scratch() {
  if (!scratch_) [[unlikely]] {
    scratch_ = std::make_unique<Scratch>(space_->budget());
  }
  return *scratch_;
}

bool TextScope::is_too_long(std::string_view text) { return utf16_length(text) > max_text_length; }

void TextScope::make_room() {
  const std::size_t count = std::max<std::size_t>(2 * texts_.size(), 16);
  for_texts_.set(static_cast<std::int64_t>(count * sizeof(std::string_view)));
  texts_.reserve(count);
}

Value TextScope::keep(Value value) {
  return is_scratch(value.number, value.tag) ? space_->keep(view(value.number)) : value;
}

void TextScope::keep(double* numbers, const Tag* tags, int count) {
  if (texts_.empty() || tags == nullptr) return;
  if (is_run_of_texts(numbers, tags, count) && is_scratch(numbers[0], Tag::text)) {
    const std::uint64_t first = id_in(numbers[0]) - TextSpace::first_scratch;
    if (first + count <= texts_.size()) {
      const auto id = static_cast<double>(space_->keep(std::span(texts_).subspan(first, count)));
      for (int i = 0; i < count; ++i) numbers[i] = id + i;
      return;
    }
  }
  std::vector<std::string_view>& texts = scratch().to_keep;
  texts.resize(count);
  std::size_t found = 0;
  for (int i = 0; i < count; ++i) {
    if (is_scratch(numbers[i], tags[i])) texts[found++] = view(numbers[i]);
  }
  if (found == 0) return;
  auto id = static_cast<std::int64_t>(space_->keep({texts.data(), found}));
  for (int i = 0; i < count; ++i) {
    if (is_scratch(numbers[i], tags[i])) numbers[i] = static_cast<double>(id++);
  }
}

void TextScope::clear() {
  bytes_.clear();
  texts_.clear();
  if (!scratch_) return;
  constexpr std::size_t spelling_budget = std::size_t{32} << 20;
  scratch_->scratch_spellings.clear_if_above(0);
  scratch_->lasting_spellings.clear_if_above(spelling_budget);
}

RegexCache& regex_cache(TextScope& scope) { return scope.scratch().patterns; }

NumberFormatCache& number_format_cache(TextScope& scope) { return scope.scratch().formats; }

namespace kernel {

double text_number(Env env, double id) {
  return text_to_number(env.texts->view(id), env.texts->dialect(), &env.texts->year());
}

double text_class(Env env, double id) {
  TextSpace& space = env.texts->space();
  const std::uint64_t whole = TextScope::id_in(id);
  if (whole >= space.host_size()) return space.class_of(env.texts->view(id));
  std::span<const std::uint32_t>& classes = env.texts->scratch().host_classes;
  if (classes.empty()) classes = space.host_classes();
  return classes[whole];
}

int text_order(Env env, double a, double b) {
  if (a == b) return 0;
  const auto compare = (env.dialect & CASE_SENSITIVE) != 0 ? collate : collate_ignoring_case;
  return compare(env.texts->view(a), env.texts->view(b));
}

bool text_same(Env env, double a, double b) {
  return a == b || equal_ignoring_case(env.texts->view(a), env.texts->view(b));
}

Spelling text_spelling(Env env, double id) {
  TextScope::Scratch& s = env.texts->scratch();
  Spellings& known = is_scratch(id, Tag::text) ? s.scratch_spellings : s.lasting_spellings;
  return known.of(TextScope::id_in(id), env.texts->view(id));
}

// A pattern that is no regular expression, such as "(a", stands for itself. Case counts only where
// the dialect has no such patterns, and so XMATCH has asked for one.
bool text_matches_regex(Env env, double pattern, double id) {
  TextScope& texts = *env.texts;
  const bool is_of_dialect = (env.dialect & REGULAR_EXPRESSIONS) != 0;
  const Regex::Options options = {
      .ignore_case = is_of_dialect,
      .whole_text = (env.dialect & MATCH_PART) == 0,
      .syntax = is_of_dialect ? Regex::Syntax::icu_search : Regex::Syntax::pcre};
  const Regex::Outcome outcome =
      regex_cache(texts).get(texts.view(pattern), options).search(texts.view(id));
  if (outcome == Regex::Outcome::invalid_pattern) return text_same(env, pattern, id);
  return outcome == Regex::Outcome::found;
}

}  // namespace kernel
}  // namespace filldown
