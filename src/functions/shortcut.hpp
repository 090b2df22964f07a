// A loop in two passes, for a body whose usual case is much cheaper than its worst.
//
// A *shortcut* takes the body's operands and has no branches. It gives the body's result to the
// bit, or `unsure`. It runs over the whole block, in vectors or at least with its reads of memory
// overlapping, and the body then runs on the rows that are left.
#pragma once

#include "functions/loop.hpp"

namespace filldown::functions {
namespace {

constexpr double unsure = __builtin_nan("");

// By a mask, because in a loop that is not vectorised a choice becomes a branch.
FN double unsure_unless(bool is_sure, double x) {
  return kernel::as_double(kernel::as_ulong(x) | (static_cast<kernel::u64>(is_sure) - 1) >> 1);
}

// Listing the rows first leaves no branch that depends on them. Returns how many there are.
FN int list_unsure(const Block& block, int first, int rows, int* list) {
  int count = 0;
  const int end = kernel::clamped(block.rows, 0, first + rows);
  for (int row = first; row < end; ++row) {
    list[count] = row;
    count += kernel::is_finite(block.numbers[row]) ? 0 : 1;
  }
  return count;
}

// Whether an operand has the same bits in all rows.
FN bool is_uniform(const Block& block, int operand) {
  const double* const numbers = block.operands[operand].numbers;
  const kernel::u64 first = kernel::as_ulong(numbers[0]);
  kernel::u64 differences = kernel::as_ulong(numbers[block.rows - 1]) ^ first;
  if (differences != 0) return false;
  for (int row = 0; row < block.rows; ++row) differences |= kernel::as_ulong(numbers[row]) ^ first;
  return differences == 0;
}

template <auto Shortcut, auto Body, bool TakesEnv, class Out, class... In>
struct TwoPasses {
  static bool run(const Block& block) { return read(block, std::index_sequence_for<In...>{}); }

  template <std::size_t... Index>
  static bool read(const Block& block, std::index_sequence<Index...> /*unused*/) {
    return first_pass(block, Reader<In>(block, Index)...) &&
           second_pass(block, Reader<In>(block, Index)...);
  }

  // For a body on numbers alone that vectorises too. The rows that are left are first put together.
  static bool run_packed(const Block& block) {
    constexpr int piece = 256;
    constexpr int operand_count = sizeof...(In);
    const auto shortcut = [&]<std::size_t... Index>(std::index_sequence<Index...> /*unused*/) {
      return first_pass(block, Reader<In>(block, Index)...);
    };
    if (!shortcut(std::index_sequence_for<In...>{})) return false;
    bool failed = false;
    for (int first = 0; first < block.rows; first += piece) {
      int left[piece];
      const int count = list_unsure(block, first, piece, left);
      double packed[operand_count + 1][piece];
      Lane lanes[operand_count];
      for (int k = 0; k < operand_count; ++k) {
        for (int i = 0; i < count; ++i) packed[k][i] = block.operands[k].numbers[left[i]];
        lanes[k] = {packed[k]};
      }
      double* const results = packed[operand_count];
      failed |= BodyLoop<Body>::run({block.env, lanes, operand_count, count, results, nullptr});
      for (int i = 0; i < count; ++i) block.numbers[left[i]] = results[i];
    }
    return failed;
  }

  // For a body on two numbers whose second is mostly the same in all rows. The compiler then takes
  // the work on that one out of the loop.
  static bool run_hoisting_second(const Block& block) {
    if (!is_uniform(block, 1)) return run(block);
    const auto second = [x = block.operands[1].numbers[0]](int /*row*/) { return x; };
    return first_pass(block, Reader<double>(block, 0), second) && finish(block);
  }

  // For a first pass that was made elsewhere.
  static bool finish(const Block& block) { return finish(block, std::index_sequence_for<In...>{}); }

  template <std::size_t... Index>
  static bool finish(const Block& block, std::index_sequence<Index...> /*unused*/) {
    return second_pass(block, Reader<In>(block, Index)...);
  }

  template <auto Callee>
  [[gnu::always_inline]] static auto call([[maybe_unused]] kernel::Env env, In... operands) {
    if constexpr (TakesEnv) {
      return Callee(env, operands...);
    } else {
      return Callee(operands...);
    }
  }

  // Whether any row is left.
  [[gnu::always_inline]] static bool first_pass(const Block& block, auto&&... in) {
    const kernel::Env env = block.env;
    double* __restrict numbers = block.numbers;
    const int rows = block.rows;
    kernel::u64 left = 0;
    for (int row = 0; row < rows; ++row) {
      left |= Writer<kernel::Result>::put(kernel::number(call<Shortcut>(env, in(row)...)),
                                          numbers[row], nullptr);
    }
    return (left >> 63) != 0;
  }

  [[gnu::always_inline]] static bool second_pass(const Block& block, Reader<In>&&... in) {
    constexpr int piece = 256;
    kernel::u64 failed = 0;
    for (int first = 0; first < block.rows; first += piece) {
      int left[piece];
      const int count = list_unsure(block, first, piece, left);
      for (int i = 0; i < count; ++i) {
        const int row = left[i];
        failed |= Writer<Out>::put(call<Body>(block.env, in(row)...), block.numbers[row], nullptr);
      }
    }
    return (failed >> 63) != 0;
  }
};

template <auto Shortcut, auto Body, class Signature = decltype(Body)>
struct ShortcutLoop;

template <auto Shortcut, auto Body, class Out, class... In>
struct ShortcutLoop<Shortcut, Body, Out (*)(In...)> : TwoPasses<Shortcut, Body, false, Out, In...> {
};

template <auto Shortcut, auto Body, class Out, class... In>
struct ShortcutLoop<Shortcut, Body, Out (*)(kernel::Env, In...)>
    : TwoPasses<Shortcut, Body, true, Out, In...> {};

// For a body that does most of its work on its first two operands, such as a rate and a number of
// periods. Where all rows share those, the compiler takes that work out of the loop.
template <auto Body>
bool hoisting_two_of_five(const Block& block) {
  const auto numbers = [&](int operand) { return block.operands[operand].numbers; };
  const double first = numbers(0)[0];
  const double second = numbers(1)[0];
  const int rows = block.rows;
  if (!is_uniform(block, 0) || !is_uniform(block, 1)) return BodyLoop<Body>::run_interleaved(block);

  const double* const rest[] = {numbers(2), numbers(3), numbers(4)};
  double* __restrict const results = block.numbers;
  kernel::u64 failed = 0;
  for (int row = 0; row < rows; ++row) {
    failed |= Writer<kernel::Result>::put(
        Body(first, second, rest[0][row], rest[1][row], rest[2][row]), results[row], nullptr);
  }
  return (failed >> 63) != 0;
}

// The row, with another loop that gives the same results.
consteval Function with_loop(Function function, Loop loop) {
  function.loop = loop;
  return function;
}

// For the row of a body that returns no Value.
template <auto Shortcut, auto Body>
consteval Function with_shortcut(Function function) {
  return with_loop(function, ShortcutLoop<Shortcut, Body>::run);
}

}  // namespace
}  // namespace filldown::functions
