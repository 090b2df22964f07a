// Functions that change the letters of text, join it, or convert between letters and codes.
#include <limits>
#include <optional>

#include "functions/text_values.hpp"
#include "text/unicode.hpp"

namespace filldown::functions {
namespace {

using kernel::Env;
using kernel::List;
using kernel::Range;
using kernel::Result;
using std::size_t;
using std::string_view;

template <class Change>
Value map_letters(Env env, string_view text, Change change) {
  std::string& out = env.texts->draft();
  while (!text.empty()) append_letter(out, change(take_letter(text)));
  return env.texts->make(out);
}

// Gives the other case to the 26 ASCII letters from `First` on.
template <char First, auto ChangeAny>
Value change_case(Env env, string_view text) {
  char* const out = env.texts->allocate(text.size());
  unsigned bits = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    out[i] = static_cast<char>(static_cast<unsigned char>(c - First) < 26 ? c ^ ('a' - 'A') : c);
    bits |= c;
  }
  return bits < 0x80 ? env.texts->adopt({out, text.size()}) : map_letters(env, text, ChangeAny);
}

Value upper_case(Env env, string_view text) { return change_case<'a', upper_letter>(env, text); }

Value lower_case(Env env, string_view text) { return change_case<'A', lower_letter>(env, text); }

Value proper_case(Env env, string_view text) {
  return map_letters(env, text, [in_word = false](std::uint32_t letter) mutable {
    const std::uint32_t changed = in_word ? lower_letter(letter) : upper_letter(letter);
    in_word = is_alphabetic(letter);
    return changed;
  });
}

Value trim_spaces(Env env, string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (text.find("  ") == string_view::npos) return env.texts->adopt(text);
  char* const out = env.texts->allocate(text.size());
  const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
  return env.texts->adopt({out, std::unique_copy(text.begin(), text.end(), out, both_spaces)});
}

Value clean_text(Env env, string_view text) {
  std::string& out = env.texts->draft();
  while (!text.empty()) {
    const std::uint32_t letter = take_letter(text);
    const bool is_high_control =
        letter >= (kernel::is_open_formula(env) ? 0x7f : 0x80) && letter < 0xa0;
    if (letter >= ' ' && !is_high_control) append_letter(out, letter);
  }
  return env.texts->make(out);
}

bool same_text(string_view a, string_view b) { return a == b; }

Value repeat_text(Env env, string_view text, double times) {
  if (times < 0) return wrong_value;
  const size_t count = text.empty() ? 0 : count_of(times);
  if (count > 0 && count > max_text_length / utf16_length(text)) return wrong_value;
  std::string& out = env.texts->draft();
  for (size_t i = 0; i < count; ++i) out += text;
  return env.texts->make(out);
}

// Stands for an absent instance. A blank cannot, since an empty cell there is an error.
constexpr double every_instance = std::numeric_limits<double>::max();

Value substitute_text(Env env, string_view text, string_view old, string_view with, double nth) {
  if (nth < 1) return wrong_value;
  std::string& out = env.texts->draft();
  size_t copied = 0;
  size_t seen = 0;
  for (size_t at = text.find(old); !old.empty() && at != string_view::npos;
       at = text.find(old, at + old.size())) {
    if (nth != every_instance && ++seen != count_of(nth)) continue;
    if (is_overlong(out.append(text, copied, at - copied).append(with))) return wrong_value;
    copied = at + old.size();
  }
  return copied == 0 ? env.texts->adopt(text) : env.texts->make(out, text.substr(copied));
}

Value text_or_empty(Env env, kernel::Value x) {
  return x.tag == kernel::TEXT ? as_value(x) : env.texts->adopt({});
}

Value concatenate(Env env, List parts) {
  std::string& out = env.texts->draft();
  NumberBuffer buffer;
  for (kernel::Cursor at = kernel::before_first(); kernel::advance(parts, &at);) {
    if (at.value.tag == kernel::ERROR) return as_value(at.value);
    if (!is_overlong(out)) out += text_of(env, at.value, buffer);
  }
  return env.texts->make(out);
}

Value concatenate_cells(Env env, List parts) { return concatenate(env, parts); }

// Writes texts with delimiters between them, taking those in turn from the cells of a range.
class Joiner {
 public:
  Joiner(Env env, Range delimiters) : env_(env), delimiters_(delimiters) {}

  // Whether the delimiters are all empty, so that an empty text leaves no trace.
  bool is_seamless() const {
    for (kernel::Cursor at = kernel::before_first();
         kernel::advance(kernel::list_of(&delimiters_), &at);) {
      NumberBuffer buffer;
      if (!text_of(env_, at.value, buffer).empty()) return false;
    }
    return true;
  }

  // False once the result is too long.
  bool add(string_view text) {
    if (added_ > 0) {
      const std::int64_t index =
          (added_ - 1) % (std::int64_t{delimiters_.rows} * delimiters_.columns);
      const int row = static_cast<int>(index / delimiters_.columns);
      const int column = static_cast<int>(index % delimiters_.columns);
      NumberBuffer buffer;
      out_ += text_of(env_, kernel::cell(delimiters_, row, column), buffer);
    }
    return !is_overlong(out_ += text) && ++added_ <= most_texts;
  }

  Value finish() const { return env_.texts->make(out_); }

 private:
  // Only delimiters that are nearly all empty can reach this.
  static constexpr std::int64_t most_texts = 1 << 20;

  Env env_;
  Range delimiters_;
  std::string& out_ = env_.texts->draft();
  std::int64_t added_ = 0;
};

std::optional<Value> first_error_in(List list) {
  for (kernel::Cursor at = kernel::before_first(); kernel::advance(list, &at);) {
    if (at.value.tag == kernel::ERROR) return as_value(at.value);
  }
  return {};
}

Value join_texts(Env env, Range delimiters, double ignore_empty, List parts) {
  if (const auto error = first_error_in(kernel::list_of(&delimiters))) return *error;
  if (const auto error = first_error_in(parts)) return *error;
  Joiner joiner(env, delimiters);
  const bool skips = ignore_empty != 0 || joiner.is_seamless();
  NumberBuffer buffer;
  for (const Range& range : std::span(parts.items, parts.count)) {
    for (int row = 0; row < (skips ? range.used_rows : range.rows); ++row) {
      for (int column = 0; column < (skips ? range.used_columns : range.columns); ++column) {
        const string_view text = text_of(env, kernel::cell(range, row, column), buffer);
        if (!(skips && text.empty()) && !joiner.add(text)) return wrong_value;
      }
    }
  }
  return joiner.finish();
}

// The letters of a code page from code 128 on, for as long as it differs from Unicode.
constexpr std::u16string_view windows_letters =
    u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ";
constexpr std::u16string_view mac_letters =
    u"ÄÅÇÉÑÖÜáàâäãåçéèêëíìîïñóòôöõúùûü"
    u"†°¢£§•¶ß®©™´¨≠ÆØ∞±≤≥¥µ∂∑∏π∫ªºΩæø"
    u"¿¡¬√ƒ≈∆«»…\u00a0ÀÃÕŒœ–—“”‘’÷◊ÿŸ⁄€‹›ﬁﬂ"
    u"‡·‚„‰ÂÊÁËÈÍÎÏÌÓÔ\uf8ffÒÚÛÙıˆ˜¯˘˙˚¸˝˛ˇ";
constexpr size_t first_own_code = 128;

std::u16string_view own_letters(Env env) {
  return env.texts->dialect().code_page == Dialect::CodePage::mac_roman ? mac_letters
                                                                        : windows_letters;
}

Value single_letter(Env env, size_t letter) {
  std::string& out = env.texts->draft();
  append_letter(out, static_cast<std::uint32_t>(letter));
  return env.texts->make(out);
}

Value letter_of_code(Env env, double code) {
  if (code < (kernel::is_open_formula(env) ? 0 : 1) || code >= 256) return wrong_value;
  const std::u16string_view letters = own_letters(env);
  const size_t index = count_of(code) - first_own_code;
  return single_letter(env, index < letters.size() ? letters[index] : count_of(code));
}

Result code_of_letter(Env env, string_view text) {
  if (text.empty()) return kernel::unless(!kernel::is_open_formula(env), kernel::VALUE, 0);
  const std::uint32_t letter = take_letter(text);
  const std::u16string_view letters = own_letters(env);
  if (const auto* found = std::ranges::find(letters, letter); found != letters.end()) {
    return kernel::number(static_cast<double>(first_own_code + (found - letters.begin())));
  }
  const bool is_own_code = letter < 256 && letter - first_own_code >= letters.size();
  return kernel::number(is_own_code ? letter : '?');
}

Value letter_of_code_point(Env env, double code) {
  if (code < (kernel::is_open_formula(env) ? 0 : 1) || code >= stray_byte) return wrong_value;
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return is_surrogate ? Value::of_error(Error::na) : single_letter(env, count_of(code));
}

Result code_point_of_letter(string_view text) {
  if (text.empty()) return kernel::error(kernel::VALUE);
  const std::uint32_t letter = take_letter(text);
  return kernel::unless(letter >= stray_byte, kernel::VALUE, letter);
}

Value encode_url(Env env, string_view text) {
  constexpr string_view hexadecimal = "0123456789ABCDEF";
  const string_view plain_signs = kernel::is_open_formula(env) ? "-_" : "-_.";
  std::string& out = env.texts->draft();
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte < 0x80 && is_alphabetic(byte)) || (c >= '0' && c <= '9') ||
        plain_signs.find(c) != string_view::npos) {
      out += c;
    } else {
      out += {'%', hexadecimal[byte / 16], hexadecimal[byte % 16]};
    }
  }
  return env.texts->make(out);
}

constexpr Function rows[] = {
    scalar<upper_case>("UPPER", {text("text")}, "Text in upper case").giving(textual),
    scalar<lower_case>("LOWER", {text("text")}, "Text in lower case").giving(textual),
    scalar<proper_case>("PROPER", {text("text")}, "Starts each word with a capital")
        .giving(textual),
    scalar<trim_spaces>("TRIM", {text("text")}, "Leaves only single spaces between words")
        .giving(textual),
    scalar<clean_text>("CLEAN", {text("text")}, "Removes control characters").giving(textual),
    scalar<same_text>("EXACT", {text("text1"), text("text2")}, "Whether two texts are identical"),
    scalar<repeat_text>("REPT", {text("text"), whole("number_times")}, "Repeats text")
        .giving(textual),
    scalar<substitute_text>("SUBSTITUTE",
                            {text("text"), text("old_text"), text("new_text"),
                             whole("instance_num").otherwise(every_instance)},
                            "Replaces one text with another")
        .giving(textual),
    scalar<text_or_empty>("T", {value("value")}, "Text as it is, and anything else as empty text")
        .given_several_cells(SeveralCells::first)
        .giving(textual),
    scalar<concatenate>("CONCATENATE", {value("text")}, "Joins values").repeats().giving(textual),
    scalar<concatenate_cells>("CONCAT", {range("text")}, "Joins values and ranges")
        .reducing(Reduction::texts)
        .repeats()
        .giving(textual),
    scalar<join_texts>(
        "TEXTJOIN",
        {range("delimiter"), logical("ignore_empty").otherwise(1).even_if_empty(), range("text")},
        "Joins values and ranges, with delimiters between")
        .reducing(Reduction::texts)
        .repeats()
        .giving(textual),
    scalar<letter_of_code>("CHAR", {whole("number")}, "Character of a one-byte code")
        .giving(textual),
    scalar<code_of_letter>("CODE", {text("text")}, "One-byte code of the first character"),
    scalar<letter_of_code_point>("UNICHAR", {number("number")}, "Character of a code point")
        .giving(textual),
    scalar<code_point_of_letter>("UNICODE", {text("text")}, "Code point of the first character"),
    scalar<encode_url>("ENCODEURL", {text("text")}, "Percent-encodes text for a URL")
        .giving(textual),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
