// The one vector loop that every body runs in, derived from the body's C signature.
//
// Everything here has internal linkage, because it is compiled once per instruction set.
#pragma once

#include <type_traits>
#include <utility>

#include "functions/function.hpp"

namespace filldown::kernel {
#include "core/basics.cl"
}

namespace filldown::functions {
namespace {

// Reads one parameter of a body from the block's operands. host_loop.hpp adds text.
template <class T>
struct Reader;

template <>
struct Reader<double> {
  static constexpr Slot slot = Slot::number;
  Reader(const Block& block, int index) : numbers(block.operands[index].numbers) {}
  double operator()(int row) const { return numbers[row]; }
  const double* numbers;
};

template <>
struct Reader<kernel::Value> {
  static constexpr Slot slot = Slot::value;
  Reader(const Block& block, int index) : lane(block.operands[index]) {}
  kernel::Value operator()(int row) const {
    return {lane.numbers[row], static_cast<kernel::Code>(lane.tags[row])};
  }
  Lane lane;
};

template <>
struct Reader<kernel::Flat> {
  static constexpr Slot slot = Slot::flat;
  Reader(const Block& block, int index) : flat(block.operands[index].numbers) {}
  kernel::Flat operator()(int /*row*/) const { return flat; }
  kernel::Flat flat;
};

// `single` is room for the column behind a lone value.
inline kernel::Range range_at(const Lane& lane, int row, kernel::Column& single) {
  if (lane.window == nullptr) {
    single = {lane.numbers + row, lane.tags + row, 1};
    return {{&single}, 0, 0, 1, 1, 1, 1};
  }
  const Window& window = *lane.window;
  const int top = window.top + row * window.top_step;
  const int end = window.end + row * window.end_step;
  return kernel::subrange(window.whole, top, 0, end - top, window.whole.columns);
}

template <>
struct Reader<kernel::Range> {
  static constexpr Slot slot = Slot::range;
  Reader(const Block& block, int index) : lane(block.operands[index]) {}
  kernel::Range operator()(int row) { return range_at(lane, row, single); }
  Lane lane;
  kernel::Column single = {};
};

template <>
struct Reader<kernel::List> {
  static constexpr Slot slot = Slot::list;
  // A criterion is two operands.
  static constexpr int capacity = 2 * max_arguments;

  Reader(const Block& block, int index)
      : lanes(block.operands + index), count(block.operand_count - index) {}
  kernel::List operator()(int row) {
    for (int i = 0; i < count; ++i) items[i] = range_at(lanes[i], row, singles[i]);
    return {items, count};
  }
  const Lane* lanes;
  int count;
  kernel::Range items[capacity];
  kernel::Column singles[capacity];
};

// Stores a body's result, and returns a word whose top bit says that it failed.
template <class T>
struct Writer;

template <>
struct Writer<double> {
  static constexpr Returns returns = Returns::number;
  static constexpr TagSet gives = TagSet::number;
  static kernel::u64 put(double x, double& number, Tag* /*tag*/) {
    number = x;
    return 0;
  }
};

template <>
struct Writer<bool> {
  static constexpr Returns returns = Returns::boolean;
  static constexpr TagSet gives = TagSet::boolean;
  static kernel::u64 put(bool x, double& number, Tag* /*tag*/) {
    number = x ? 1.0 : 0.0;
    return 0;
  }
};

template <>
struct Writer<kernel::Result> {
  static constexpr Returns returns = Returns::result;
  static constexpr TagSet gives = TagSet::number | TagSet::error;
  static kernel::u64 put(kernel::Result x, double& number, Tag* /*tag*/) {
    constexpr kernel::u64 exponent = 0x7ff0'0000'0000'0000;
    constexpr kernel::u64 quiet_nan = 0x7ff8'0000'0000'0000;
    const double failure = kernel::as_double(quiet_nan | static_cast<kernel::u64>(x.error));
    const double stored = x.error != 0 ? failure : x.number;
    number = stored;
    // Only an exponent of all ones carries into the top bit.
    return (kernel::as_ulong(stored) & exponent) + (kernel::u64{1} << 52);
  }
};

template <>
struct Writer<kernel::Value> {
  static constexpr Returns returns = Returns::value;
  static constexpr TagSet gives = TagSet::any;
  static kernel::u64 put(kernel::Value x, double& number, Tag* tag) {
    number = x.number;
    *tag = static_cast<Tag>(x.tag);
    return 0;
  }
};

template <auto Body, bool TakesEnv, class Out, class... In>
struct LoopOf {
  static constexpr void describe(Function& f) {
    f.slots = {Reader<In>::slot...};
    f.slot_count = sizeof...(In);
    f.takes_env = TakesEnv;
    f.returns = Writer<Out>::returns;
    f.gives = Writer<Out>::gives;
    f.loop = run;
  }

  static bool run(const Block& block) {
    return read<kernel::u64>(block, std::index_sequence_for<In...>{});
  }

  // For a body that is one long chain of operations, which a processor cannot overlap with the next
  // rows' by itself. A compiler takes as many rows at once as the narrowest type fits in a vector,
  // so narrow flags make it interleave four vectors of numbers.
  static bool run_interleaved(const Block& block) {
    return read<std::uint16_t>(block, std::index_sequence_for<In...>{});
  }

  template <class Flags, std::size_t... Index>
  static bool read(const Block& block, std::index_sequence<Index...> /*unused*/) {
    return over_rows<Flags>(block, Reader<In>(block, Index)...);
  }

  template <class Flags>
  [[gnu::always_inline]] static bool over_rows(const Block& block, Reader<In>&&... in) {
    constexpr int flag_bits = 8 * sizeof(Flags);
    // Flags that are always clear would vanish.
    using Own = std::conditional_t<(flag_bits < 64), kernel::Result, Out>;
    [[maybe_unused]] const kernel::Env env = block.env;
    double* __restrict numbers = block.numbers;
    Tag* __restrict tags = block.tags;
    const int rows = block.rows;
    Flags failed = 0;
    for (int row = 0; row < rows; ++row) {
      kernel::u64 flags = 0;
      if constexpr (TakesEnv) {
        flags = Writer<Own>::put(Own{Body(env, in(row)...)}, numbers[row], tags + row);
      } else {
        flags = Writer<Own>::put(Own{Body(in(row)...)}, numbers[row], tags + row);
      }
      failed |= static_cast<Flags>(flags >> (64 - flag_bits));
    }
    return (failed >> (flag_bits - 1)) != 0;
  }
};

template <auto Body, class Signature = decltype(Body)>
struct BodyLoop;

template <auto Body, class Out, class... In>
struct BodyLoop<Body, Out (*)(In...)> : LoopOf<Body, false, Out, In...> {};

template <auto Body, class Out, class... In>
struct BodyLoop<Body, Out (*)(kernel::Env, In...)> : LoopOf<Body, true, Out, In...> {};

}  // namespace
}  // namespace filldown::functions
