// Sums with no rounding, which no order of addition can change.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace filldown::analysis {

/// Of up to 2^64 finite numbers, as whole numbers whose least significant word is first.
struct ExactSums {
  /// In units of 2^-1075.
  std::array<std::uint64_t, 34> positive = {};
  std::array<std::uint64_t, 34> negative = {};
  /// In units of 2^-2150.
  std::array<std::uint64_t, 67> squares = {};

  void add(const ExactSums& other);
  /// `count` numbers were added: at least one, and for `deviation` two.
  double mean(std::uint64_t count) const;
  double deviation(std::uint64_t count) const;
};

/// Adds up to 2^22 numbers quickly, in a bin for each sign and exponent (Neal, "Fast exact
/// summation using small and large superaccumulators").
class BinnedSums {
 public:
  __extension__ using Wide = unsigned __int128;

  void add(double x) {
    constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
    const auto bits = std::bit_cast<std::uint64_t>(x);
    const std::uint64_t fraction = bits % hidden_bit;
    const std::uint64_t digits = (bits << 1 >> 53) != 0 ? fraction + hidden_bit : 2 * fraction;
    Bin& bin = bins_[bits >> 52];
    bin.sum += digits;
    bin.squares += Wide{digits} * digits;
  }

  /// Leaves the bins empty.
  ExactSums take();

 private:
  struct Bin {
    Wide sum = 0;
    Wide squares = 0;
  };

  std::vector<Bin> bins_ = std::vector<Bin>(4096);
};

}  // namespace filldown::analysis
