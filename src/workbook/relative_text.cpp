#include "workbook/relative_text.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "workbook/geometry.hpp"

namespace filldown::workbook {
namespace {

// In a form, these two are followed by the bytes of a distance,
constexpr char column_mark = 1;
constexpr char row_mark = 2;
// and this one by a character of the text that would pass for a mark.
constexpr char escape_mark = 3;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_word_character(char c) {
  return is_letter(c) || is_digit(c) || c == '$' || c == '_' || c == '\\' || c == '?' || c & 0x80;
}

/// A word read as `B7`, `B` or `7`. A part that it lacks is -1; any other word lacks both.
struct Address {
  std::int32_t column = -1;
  std::int32_t row = -1;
  bool fixed_column = false;
  bool fixed_row = false;

  bool is_cell() const { return column >= 0 && row >= 0; }
  bool is_column() const { return column >= 0 && row < 0; }
  bool is_row() const { return column < 0 && row >= 0; }
};

Address read_address(std::string_view word) {
  Address address;
  std::size_t at = 0;
  const auto take_dollar_before = [&](auto is_start) {
    const bool found = at + 1 < word.size() && word[at] == '$' && is_start(word[at + 1]);
    at += found;
    return found;
  };
  address.fixed_column = take_dollar_before(is_letter);
  for (; at < word.size() && is_letter(word[at]); ++at) {
    address.column = (address.column + 1) * 26 + ((word[at] | 0x20) - 'a');
    if (address.column >= max_columns) return {};
  }
  address.fixed_row = take_dollar_before(is_digit);
  for (; at < word.size() && is_digit(word[at]); ++at) {
    address.row = (address.row + 1) * 10 + (word[at] - '0') - 1;
    if (address.row < 0 || address.row >= max_rows) return {};
  }
  return at == word.size() ? address : Address{};
}

class Scanner {
 public:
  Scanner(std::string_view text, Cell cell, std::string& form)
      : text_(text), cell_(cell), form_(form) {}

  void scan_a1() {
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (c == '"' || c == '\'') {
        skip_quoted();
      } else if (c == '[') {
        skip_brackets();
      } else if (is_word_character(c)) {
        scan_a1_word();
      } else {
        ++at_;
      }
    }
  }

  /// A reference stands in brackets, and each of its addresses follows a dot.
  void scan_open_formula() {
    for (bool in_reference = false; at_ < text_.size();) {
      const char c = text_[at_];
      if (c == '"' || c == '\'') {
        skip_quoted();
        continue;
      }
      ++at_;
      if (c == '[' || c == ']') in_reference = c == '[';
      if (c != '.' || !in_reference) continue;
      const std::string_view word = word_at(at_);
      const char next = peek(at_ + word.size());
      if (next == ':' || next == ']') replace(word, read_address(word));
    }
  }

  void finish() { copy_up_to(text_.size()); }

 private:
  char peek(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }

  std::string_view word_at(std::size_t start) const {
    std::size_t end = start;
    // A dot before a colon is part of a trimming range operator.
    while (is_word_character(peek(end)) || (peek(end) == '.' && peek(end + 1) != ':')) ++end;
    return text_.substr(start, end - start);
  }

  /// Whether the word that ends at `end` names a function, a sheet or a table.
  bool is_name_before(std::size_t end) const {
    const char next = peek(end);
    return next == '(' || next == '!' || next == '[';
  }

  void scan_a1_word() {
    const std::string_view word = word_at(at_);
    const std::size_t end = at_ + word.size();
    const Address address = is_name_before(end) ? Address{} : read_address(word);
    if (address.is_cell()) return replace(word, address);

    const std::size_t colon = end + (peek(end) == '.');
    if (peek(colon) == ':') {
      const std::size_t start = colon + 1 + (peek(colon + 1) == '.');
      const std::string_view second = word_at(start);
      const Address last = is_name_before(start + second.size()) ? Address{} : read_address(second);
      if ((address.is_column() && last.is_column()) || (address.is_row() && last.is_row())) {
        replace(word, address);
        at_ = start;
        return replace(second, last);
      }
    }
    at_ = end;
  }

  /// A doubled quote reads as two quoted texts, which comes to the same.
  void skip_quoted() { at_ = std::min(text_.find(text_[at_], at_ + 1), text_.size() - 1) + 1; }

  void skip_brackets() {
    std::size_t depth = 0;
    do {
      const char c = text_[at_];
      if (c == '[') ++depth;
      if (c == ']') --depth;
      at_ += c == '\'' ? 2 : 1;
    } while (depth > 0 && at_ < text_.size());
  }

  /// Passes over `word`, which is next in the text.
  void replace(std::string_view word, const Address& address) {
    const std::size_t end = at_ + word.size();
    if (address.column >= 0) {
      const std::size_t start = at_;
      for (at_ += address.fixed_column; is_letter(peek(at_));) ++at_;
      if (!address.fixed_column) put(start, at_, column_mark, address.column - cell_.column);
    }
    if (address.row >= 0 && !address.fixed_row) put(at_, end, row_mark, address.row - cell_.row);
    at_ = end;
  }

  void put(std::size_t start, std::size_t end, char mark, std::int32_t distance) {
    copy_up_to(start);
    char bytes[1 + sizeof distance] = {mark};
    std::memcpy(bytes + 1, &distance, sizeof distance);
    form_.append(bytes, sizeof bytes);
    copied_ = end;
  }

  void copy_up_to(std::size_t end) {
    for (; copied_ < end; ++copied_) {
      const char c = text_[copied_];
      if (c >= column_mark && c <= escape_mark) form_ += escape_mark;
      form_ += c;
    }
  }

  std::string_view text_;
  Cell cell_;
  std::string& form_;
  std::size_t at_ = 0;
  std::size_t copied_ = 0;
};

/// As in Excel, a reference that is filled past one edge of the sheet comes in at the other.
constexpr std::int32_t wrap(std::int32_t index, std::int32_t size) { return (index + size) % size; }

}  // namespace

void append_relative_form(std::string_view text, Notation notation, Cell cell, std::string& form) {
  Scanner scanner(text, cell, form);
  if (notation == Notation::a1) scanner.scan_a1();
  if (notation == Notation::open_formula) scanner.scan_open_formula();
  scanner.finish();
}

std::string text_at(std::string_view form, Cell cell) {
  // A mark takes five bytes with its distance, and a row's number up to seven.
  std::string text(form.size() + form.size() / 2, '\0');
  char* out = text.data();
  for (std::size_t at = 0; at < form.size(); ++at) {
    const char c = form[at];
    if (c != column_mark && c != row_mark) {
      *out++ = c == escape_mark ? form[++at] : c;
      continue;
    }
    std::int32_t distance = 0;
    std::memcpy(&distance, &form[at + 1], sizeof distance);
    at += sizeof distance;
    out = c == column_mark
              ? std::ranges::copy(column_name(wrap(cell.column + distance, max_columns)), out).out
              : std::to_chars(out, out + 7, wrap(cell.row + distance, max_rows) + 1).ptr;
  }
  text.resize(out - text.data());
  return text;
}

}  // namespace filldown::workbook
