// Compiled once per instruction set, so it calls no inline function with external linkage.

#include "cpu/vector/number_sweeps.hpp"

namespace filldown::cpu {
namespace {

using functions::Operation;

#if defined(__AVX512F__)
constexpr int width = 8;
#elif defined(__AVX2__)
constexpr int width = 4;
#else
constexpr int width = 2;
#endif
using Numbers [[gnu::vector_size(width * sizeof(double))]] = double;
using Bits [[gnu::vector_size(width * sizeof(double))]] = std::int64_t;

template <bool IsSingle>
Numbers load(const double* numbers, int row) {
  if constexpr (IsSingle) return *numbers - Numbers{};
  Numbers x;
  __builtin_memcpy(&x, numbers + row, sizeof x);
  return x;
}

template <class Vector>
Bits bits_of(Vector x) {
  return __builtin_bit_cast(Bits, x);
}

Numbers magnitude(Numbers x) { return __builtin_bit_cast(Numbers, bits_of(x) & INT64_MAX); }

template <Operation What, bool IsClear>
Numbers apply(Numbers a, Numbers b, Bits& lost) {
  if constexpr (What == Operation::least) return b < a ? b : a;
  if constexpr (What == Operation::greatest) return b > a ? b : a;
  if constexpr (What < Operation::equal) {
    const Numbers x = What == Operation::add        ? a + b
                      : What == Operation::subtract ? a - b
                      : What == Operation::multiply ? a * b
                                                    : a / b;
    // Not a number, unless x is finite.
    const Numbers same = x;
    lost |= bits_of(x - same);
    return x;
  }
  // As `are_far_apart`.
  if constexpr (!IsClear) lost |= bits_of((magnitude(a - b) <= 0x1p-44 * magnitude(a)) & (a != b));
  const Bits holds = bits_of(What == Operation::equal     ? a == b
                             : What == Operation::unequal ? a != b
                             : What == Operation::below   ? a < b
                             : What == Operation::at_most ? a <= b
                             : What == Operation::above   ? a > b
                                                          : a >= b);
  return __builtin_bit_cast(Numbers, holds & bits_of(Numbers{} + 1));
}

enum class Mode : std::uint8_t { checked, clear, adding };

template <Operation What, bool IsLeftSingle, bool IsRightSingle, Mode How>
bool sweep(const double* left, const double* right, const double* condition, double* out,
           int rows) {
  const Numbers single_left = load<true>(left, 0);
  const Numbers single_right = load<true>(right, 0);
  Bits lost = {};
  for (int first = 0; first < rows; first += sweep_rows) {
#pragma GCC unroll 8
    for (int i = 0; i < sweep_rows; i += width) {
      const Numbers a = IsLeftSingle ? single_left : load<false>(left + first, i);
      const Numbers b = IsRightSingle ? single_right : load<false>(right + first, i);
      Numbers x;
      if constexpr (What == Operation::other) {
        x = load<false>(condition + first, i) != 0 ? a : b;
      } else {
        x = apply<What, How != Mode::checked>(a, b, lost);
      }
      if constexpr (How == Mode::adding) {
        x = load<false>(out + first, i) + x * load<false>(condition + first, i);
      }
      __builtin_memcpy(out + first + i, &x, sizeof x);
    }
  }
  std::int64_t any = 0;
  for (int i = 0; i < width; ++i) any |= lost[i];
  return any != 0;
}

template <Operation What, Mode How = Mode::checked>
NumberSweep sweep_for(SweepKind kind) {
  if constexpr (What >= Operation::equal && How == Mode::checked) {
    if (kind.adds) return sweep_for<What, Mode::adding>(kind);
    if (kind.is_clear) return sweep_for<What, Mode::clear>(kind);
  }
  if (kind.is_left_single) {
    return kind.is_right_single ? sweep<What, true, true, How> : sweep<What, true, false, How>;
  }
  return kind.is_right_single ? sweep<What, false, true, How> : sweep<What, false, false, How>;
}

}  // namespace

NumberSweep FILLDOWN_NUMBER_SWEEP(SweepKind kind) {
  using enum Operation;
  switch (kind.operation) {
    case other: return sweep_for<other>(kind);
    case add: return sweep_for<add>(kind);
    case subtract: return sweep_for<subtract>(kind);
    case multiply: return sweep_for<multiply>(kind);
    case divide: return sweep_for<divide>(kind);
    case least: return sweep_for<least>(kind);
    case greatest: return sweep_for<greatest>(kind);
    case equal: return sweep_for<equal>(kind);
    case unequal: return sweep_for<unequal>(kind);
    case below: return sweep_for<below>(kind);
    case at_most: return sweep_for<at_most>(kind);
    case above: return sweep_for<above>(kind);
    case at_least: return sweep_for<at_least>(kind);
    default: return nullptr;
  }
}

}  // namespace filldown::cpu
