#include "base/number_to_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace filldown {
namespace {

constexpr int significant_digits = 15;
constexpr int longest_plain_form = 20;

char* append(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

char* write_positive(double x, char* out) {
  NumberBuffer buffer;
  char* const end = std::to_chars(buffer.begin(), buffer.end(), x, std::chars_format::scientific,
                                  significant_digits - 1)
                        .ptr;
  // "d.dddddddddddddde+dd". The first digit is copied over the point to join the others.
  buffer[1] = buffer[0];
  std::string_view digits(&buffer[1], significant_digits);
  digits = digits.substr(0, digits.find_last_not_of('0') + 1);
  const std::string_view exponent_text(&buffer[significant_digits + 2], end);
  int exponent = 0;
  std::from_chars(exponent_text.data() + (exponent_text[0] == '+' ? 1 : 0), end, exponent);

  const int count = static_cast<int>(digits.size());
  if ((exponent < 0 ? 1 - exponent + count : exponent + 1) > longest_plain_form) {
    *out++ = digits[0];
    if (count > 1) out = append(append(out, "."), digits.substr(1));
    return append(append(out, "E"), exponent_text);
  }
  if (exponent < 0) return append(std::fill_n(append(out, "0."), -exponent - 1, '0'), digits);
  const int whole = exponent + 1;
  if (count <= whole) return std::fill_n(append(out, digits), whole - count, '0');
  return append(append(append(out, digits.substr(0, whole)), "."), digits.substr(whole));
}

}  // namespace

std::string_view number_to_text(double x, NumberBuffer& buffer) {
  char* out = buffer.data();
  if (std::fabs(x) < 1e15) {
    const auto whole = static_cast<std::int64_t>(x);
    if (static_cast<double>(whole) == x) return {out, std::to_chars(out, buffer.end(), whole).ptr};
  }
  if (!std::isfinite(x)) return "#NUM!";
  if (x < 0) *out++ = '-';
  return {buffer.data(), write_positive(std::fabs(x), out)};
}

}  // namespace filldown
