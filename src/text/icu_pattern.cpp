#include "text/icu_pattern.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <vector>

#include "text/icu_properties.hpp"
#include "text/unicode.hpp"

namespace filldown {
namespace {

// A pattern that matches one character. ICU's sets nest and have operators, which become
// lookaheads here.
class CharacterSet {
 public:
  CharacterSet() = default;
  explicit CharacterSet(const ClassItems& set) : items_(set.items) {
    if (set.is_negated) negate();
  }

  bool is_empty() const { return items_.empty() && others_.empty(); }
  std::string pattern() const {
    const std::string plain = items_.empty() ? "(?!)" : '[' + items_ + ']';
    // Atomic, so that a character of several parts is not tried for each.
    return others_.empty() ? plain : "(?>" + plain + others_ + ')';
  }

  void add(const CharacterSet& other) {
    items_ += other.items_;
    others_ += other.others_;
  }
  void negate() {
    become(others_.empty() && !items_.empty() ? "[^" + items_ + ']'
                                              : "(?!" + pattern() + ")(?s:.)");
  }
  // `sign` is `&` to keep the characters of `other`, and `-` to drop them.
  void combine(char sign, const CharacterSet& other) {
    become((sign == '&' ? "(?=" : "(?!") + other.pattern() + ')' + pattern());
  }

 private:
  void become(const std::string& pattern) {
    others_ = '|' + pattern;
    items_.clear();
  }

  std::string items_;
  // Alternatives to those, each after a `|`.
  std::string others_;
};

class IcuTranslator {
 public:
  IcuTranslator(std::string_view pattern, Regex::Options options)
      : rest_(pattern),
        marks_words_(options.syntax == Regex::Syntax::icu_search),
        modes_{{options.ignore_case}} {}

  TranslatedPattern translate() && {
    while (!rest_.empty()) translate_item();
    return std::move(out_);
  }

 private:
  using Fault = TranslatedPattern::Fault;
  struct Mode {
    bool ignores_case = false;
    bool ignores_spaces = false;
  };
  // Each level of sets makes at most two of parentheses, of which PCRE2 takes 250.
  static constexpr int max_depth = 100;

  void fail(Fault fault = Fault::malformed) {
    if (out_.fault == Fault::none) out_.fault = fault;
    rest_ = {};
  }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  bool is_at_one_of(std::string_view signs) const {
    return !rest_.empty() && signs.find(rest_.front()) != std::string_view::npos;
  }
  // Passes over `end`, or else all the rest.
  std::string_view take_until(std::string_view end) {
    const std::string_view text = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(std::min(text.size() + end.size(), rest_.size()));
    return text;
  }
  std::string_view take_braced() {
    if (!take("{") || rest_.find('}') == std::string_view::npos) fail();
    return take_until("}");
  }
  std::uint32_t take_number(std::size_t fewest, std::size_t most, int base = 16) {
    const std::string_view digits = rest_.substr(0, most);
    std::uint32_t code = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, base);
    const auto count = static_cast<std::size_t>(end - digits.data());
    rest_.remove_prefix(count);
    if (error != std::errc() || count < fewest) fail();
    return code;
  }

  static std::string literal(std::uint32_t code) {
    std::array<char, 8> digits = {};
    return "\\x{" +
           std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), code, 16).ptr) +
           '}';
  }

  void translate_item() {
    if (take("\\Q")) {
      out_.pattern.append("\\Q").append(take_until("\\E")).append("\\E");
    } else if (marks_words_ && take("\\<")) {
      out_.pattern += "\\b(?=\\w)";
    } else if (marks_words_ && take("\\>")) {
      out_.pattern += "(?<=\\w)\\b";
    } else if (const auto set = take_set(0)) {
      out_.pattern += set->pattern();
    } else if (take("\\")) {
      // Anchors, back references and the like are the same in both.
      out_.pattern += is_at_one_of("AbBGkRXzZ123456789")
                          ? '\\' + std::string(1, static_cast<char>(take_letter(rest_)))
                          : literal(take_escaped_character());
    } else if (take("(?#")) {
      take_until(")");
    } else if (modes_.back().ignores_spaces && take("#")) {
      take_until("\n");
    } else if (take("(")) {
      open_group();
    } else {
      if (rest_.front() == ')' && modes_.size() > 1) modes_.pop_back();
      out_.pattern += rest_.front();
      rest_.remove_prefix(1);
    }
  }

  // PCRE2 lacks the flags d, u and w, which refine what it does anyway.
  void open_group() {
    out_.pattern += '(';
    Mode mode = modes_.back();
    if (take("?")) {
      out_.pattern += '?';
      for (bool is_on = true; is_at_one_of("dimsuwx-"); rest_.remove_prefix(1)) {
        if (is_at_one_of("-")) is_on = false;
        if (is_at_one_of("i")) mode.ignores_case = is_on;
        if (is_at_one_of("x")) mode.ignores_spaces = is_on;
        if (!is_at_one_of("duw")) out_.pattern += rest_.front();
      }
      // Flags with no group of their own hold for the rest of the one around them.
      if (is_at_one_of(")")) modes_.back() = mode;
    }
    modes_.push_back(mode);
  }

  // After the backslash. Any character with no meaning there stands for itself.
  std::uint32_t take_escaped_character() {
    if (take("u")) {
      const std::uint32_t unit = take_number(4, 4);
      if (unit < 0xD800 || unit >= 0xDC00 || !take("\\u")) return unit;
      return 0x10000 + ((unit - 0xD800) << 10) + (take_number(4, 4) - 0xDC00);
    }
    if (take("U")) return take_number(8, 8);
    if (take("x{") || take("N{U+")) {
      const std::uint32_t code = take_number(1, 8);
      if (!take("}")) fail();
      return code;
    }
    if (take("x")) return take_number(1, 2);
    if (take("0")) return take_number(1, is_at_one_of("0123") ? 3 : 2, 8);
    if (take("N")) {
      take_braced();
      fail(Fault::unknown_name);
    }
    const bool is_control = take("c");
    if (rest_.empty()) {
      fail();
      return 0;
    }
    const std::size_t usual = std::string_view("aefnrt").find(rest_.front());
    const std::uint32_t code = take_letter(rest_);
    if (is_control) return code & 0x1F;
    return usual != std::string_view::npos ? static_cast<std::uint32_t>("\a\x1b\f\n\r\t"[usual])
                                           : code;
  }

  CharacterSet property(std::string_view name, bool is_negated) {
    std::optional<ClassItems> set = icu_property(name, modes_.back().ignores_case);
    if (!set) {
      fail(Fault::unknown_name);
      return {};
    }
    set->is_negated ^= is_negated;
    return CharacterSet(*set);
  }

  // `[:alpha:]` is a set by itself, and `[:]` is one that holds a colon.
  bool is_at_named_set() const {
    if (!rest_.starts_with("[:")) return false;
    const std::size_t end = rest_.find(']');
    return end != std::string_view::npos && end > 3 && rest_[end - 1] == ':';
  }

  std::optional<CharacterSet> take_set(int depth) {
    if (take("\\p")) return property(take_braced(), false);
    if (take("\\P")) return property(take_braced(), true);
    if (take("\\w")) return property("word", false);
    if (take("\\W")) return property("word", true);
    for (const char* same : {"\\d", "\\D", "\\s", "\\S", "\\h", "\\H", "\\v", "\\V"}) {
      if (take(same)) return CharacterSet({same});
    }
    if (is_at_named_set()) {
      take("[:");
      const bool is_negated = take("^");
      return property(take_until(":]"), is_negated);
    }
    if (!take("[")) return {};
    if (depth == max_depth) fail();
    const bool is_negated = take("^");
    CharacterSet set = take_union(depth);
    for (int operators = 0; rest_.starts_with("--") || rest_.starts_with("&&");) {
      const char sign = rest_.front();
      rest_.remove_prefix(2);
      set.combine(sign, take_union(depth));
      if (++operators == max_depth) fail();
    }
    if (!take("]")) fail();
    if (is_negated) set.negate();
    return set;
  }

  // Up to `]`, `--` or `&&`, which are plain characters at the start.
  CharacterSet take_union(int depth) {
    CharacterSet set;
    bool follows_set = false;
    for (int operators = 0; !rest_.empty();) {
      if (!set.is_empty() &&
          (rest_.starts_with("]") || rest_.starts_with("--") || rest_.starts_with("&&")))
        break;
      if (modes_.back().ignores_spaces && is_at_one_of(" \t\r\n")) {
        rest_.remove_prefix(1);
      } else if (follows_set && (rest_.starts_with("-[") || rest_.starts_with("&["))) {
        const char sign = rest_.front();
        rest_.remove_prefix(1);
        set.combine(sign, take_set(depth + 1).value());
        if (++operators == max_depth) fail();
      } else if (take("\\Q")) {
        for (std::string_view text = take_until("\\E"); !text.empty();) {
          set.add(CharacterSet({literal(take_letter(text))}));
        }
      } else if (const auto inner = take_set(depth + 1)) {
        set.add(*inner);
        follows_set = true;
      } else {
        std::string item = literal(take_character());
        follows_set = rest_.size() > 1 && rest_[0] == '-' && rest_[1] != ']' && rest_[1] != '[' &&
                      rest_[1] != '-';
        if (follows_set && take("-")) item += '-' + literal(take_character());
        set.add(CharacterSet({item}));
      }
    }
    return set;
  }

  std::uint32_t take_character() {
    return take("\\") ? take_escaped_character() : take_letter(rest_);
  }

  std::string_view rest_;
  // LibreOffice's searches add `\<` and `\>`, for the ends of a word.
  bool marks_words_;
  // One for the pattern, and one for each open group.
  std::vector<Mode> modes_;
  TranslatedPattern out_;
};

}  // namespace

TranslatedPattern translate_icu(std::string_view pattern, Regex::Options options) {
  return IcuTranslator(pattern, options).translate();
}

}  // namespace filldown
