#include "base/number_to_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "base/decimal.hpp"

namespace filldown {
namespace {

constexpr int longest_plain_form = 20;

char* append(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

char* write_positive(double x, char* out) {
  const Decimal decimal(x);
  const std::string_view digits = decimal.digits();
  const int exponent = decimal.exponent();
  const int count = static_cast<int>(digits.size());
  if ((exponent < 0 ? 1 - exponent + count : exponent + 1) > longest_plain_form) {
    *out++ = digits[0];
    if (count > 1) out = append(append(out, "."), digits.substr(1));
    out = append(out, exponent >= 0 ? "E+" : exponent > -10 ? "E-0" : "E-");
    return std::to_chars(out, out + 3, std::abs(exponent)).ptr;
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
