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

void append_escaped(std::string_view text, std::string& form) {
  for (const char c : text) {
    if (c >= column_mark && c <= escape_mark) form += escape_mark;
    form += c;
  }
}

/// As in Excel, a reference that is filled past one edge of the sheet comes in at the other.
constexpr std::int32_t wrap(std::int32_t index, std::int32_t size) { return (index + size) % size; }

/// Takes the digits of a row or the letters of a column, and gives its number from 1.
std::int32_t take_coordinate(std::string_view text, std::size_t& at, bool is_row) {
  std::int32_t number = 0;
  for (; at < text.size() && number <= max_rows; ++at) {
    const char c = text[at];
    if (is_row ? c < (number == 0 ? '1' : '0') || c > '9' : c < 'A' || c > 'Z') break;
    number = is_row ? 10 * number + (c - '0') : 26 * number + (c - 'A' + 1);
  }
  return number;
}

/// Moves `at` from a mark to the last byte of its distance.
std::int32_t take_distance(std::string_view form, std::size_t& at) {
  std::int32_t distance = 0;
  std::memcpy(&distance, &form[at + 1], sizeof distance);
  at += sizeof distance;
  return distance;
}

}  // namespace

void append_relative_form(std::string_view text, std::span<const MovingPart> parts,
                          std::string& form) {
  std::size_t copied = 0;
  for (const MovingPart& part : parts) {
    append_escaped(text.substr(copied, part.position - copied), form);
    char bytes[1 + sizeof part.offset] = {part.is_row ? row_mark : column_mark};
    std::memcpy(bytes + 1, &part.offset, sizeof part.offset);
    form.append(bytes, sizeof bytes);
    copied = part.position + part.length;
  }
  append_escaped(text.substr(copied), form);
}

bool is_form_of(std::string_view form, std::string_view text, Cell cell) {
  std::size_t read = 0;
  for (std::size_t at = 0; at < form.size(); ++at) {
    const char c = form[at];
    if (c != column_mark && c != row_mark) {
      if (read == text.size() || text[read++] != (c == escape_mark ? form[++at] : c)) return false;
      continue;
    }
    const bool is_row = c == row_mark;
    const std::int32_t index = (is_row ? cell.row : cell.column) + take_distance(form, at);
    if (index < 0 || index >= (is_row ? max_rows : max_columns) ||
        take_coordinate(text, read, is_row) != index + 1) {
      return false;
    }
  }
  return read == text.size();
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
    const std::int32_t distance = take_distance(form, at);
    out = c == column_mark
              ? std::ranges::copy(column_name(wrap(cell.column + distance, max_columns)), out).out
              : std::to_chars(out, out + 7, wrap(cell.row + distance, max_rows) + 1).ptr;
  }
  text.resize(out - text.data());
  return text;
}

}  // namespace filldown::workbook
