#include "analysis/exact_sums.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <span>

namespace filldown::analysis {
namespace {

using Wide = BinnedSums::Wide;
namespace wholes = boost::multiprecision;
using Whole = wholes::number<
    wholes::cpp_int_backend<5120, 5120, wholes::signed_magnitude, wholes::unchecked, void>>;

/// A number is its digits, times two to its biased exponent less this.
constexpr int unit_exponent = 1075;
/// Added before a division, so that its quotient has more bits than a double.
constexpr int spare_bits = 256;

void add_at(std::span<std::uint64_t> words, std::size_t word, Wide carry) {
  for (; carry != 0 && word < words.size(); ++word, carry >>= 64) {
    carry += words[word];
    words[word] = static_cast<std::uint64_t>(carry);
  }
}

void add_shifted(std::span<std::uint64_t> words, Wide addend, std::size_t shift) {
  add_at(words, shift / 64, Wide{static_cast<std::uint64_t>(addend)} << shift % 64);
  add_at(words, shift / 64 + 1, addend >> 64 << shift % 64);
}

void add_words(std::span<std::uint64_t> words, std::span<const std::uint64_t> addend) {
  for (std::size_t word = 0; word < addend.size(); ++word) add_at(words, word, addend[word]);
}

Whole whole_of(std::span<const std::uint64_t> words) {
  Whole whole;
  for (std::size_t word = words.size(); word-- > 0;) whole = whole << 64 | words[word];
  return whole;
}

/// `digits` times two to `exponent`, which is even.
struct Scaled {
  double digits = 0;
  int exponent = 0;
};

Scaled quotient_of(const Whole& dividend, const Whole& divisor) {
  if (dividend == 0) return {};
  const Whole widened = dividend << spare_bits;
  const unsigned dropped = (msb(widened / divisor) - 62) & ~1U;
  Whole leading;
  Whole rest;
  divide_qr(widened, divisor << dropped, leading, rest);
  // The last bit says that there are more, so that one rounding is right.
  return {static_cast<double>(leading.convert_to<std::uint64_t>() | (rest != 0 ? 1 : 0)),
          static_cast<int>(dropped) - spare_bits};
}

}  // namespace

void ExactSums::add(const ExactSums& other) {
  add_words(positive, other.positive);
  add_words(negative, other.negative);
  add_words(squares, other.squares);
}

double ExactSums::mean(std::uint64_t count) const {
  const Whole sum = whole_of(positive) - whole_of(negative);
  const auto [digits, exponent] = quotient_of(abs(sum), count);
  return std::ldexp(sum < 0 ? -digits : digits, exponent - unit_exponent);
}

double ExactSums::deviation(std::uint64_t count) const {
  const Whole sum = whole_of(positive) - whole_of(negative);
  const auto [digits, exponent] =
      quotient_of(abs(whole_of(squares) * count - sum * sum), Whole(count) * (count - 1));
  return std::ldexp(std::sqrt(digits), exponent / 2 - unit_exponent);
}

ExactSums BinnedSums::take() {
  ExactSums sums;
  const std::size_t exponents = bins_.size() / 2;
  for (std::size_t i = 0; i < bins_.size(); ++i) {
    if (bins_[i].sum == 0) continue;
    add_shifted(i < exponents ? sums.positive : sums.negative, bins_[i].sum, i % exponents);
    add_shifted(sums.squares, bins_[i].squares, 2 * (i % exponents));
    bins_[i] = {};
  }
  return sums;
}

}  // namespace filldown::analysis
