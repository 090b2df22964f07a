// Compiled once per instruction set, so it calls no inline function with external linkage.

#include "cpu/vector/sweeps.hpp"

#if defined(__SSE2__)
#include <immintrin.h>
#endif

namespace filldown::cpu {
namespace {

TagSet tags_in(const Tag* tags, int rows) {
  std::uint8_t seen = 0;
  for (int i = 0; i < rows; ++i) {
    const auto tag = static_cast<std::uint8_t>(tags[i]);
    // 1 << tag, without the shift that vector units lack for bytes.
    seen |= static_cast<std::uint8_t>(tag + 1 + (tag > 1 ? 1 : 0) + (tag > 2 ? 3 : 0) +
                                      (tag > 3 ? 7 : 0));
  }
  return static_cast<TagSet>(seen);
}

// As functions::failure_code.
void decode_failures(Room out, Tag plain, int rows) {
  double* __restrict numbers = out.numbers;
  Tag* __restrict tags = out.tags;
  constexpr std::uint64_t exponent = 0x7ff0'0000'0000'0000;
  constexpr std::uint64_t two_to_52 = 0x4330'0000'0000'0000;
  for (int i = 0; i < rows; ++i) {
    const auto bits = __builtin_bit_cast(std::uint64_t, numbers[i]);
    const double payload =
        __builtin_bit_cast(double, (bits & 0x7'ffff'ffff'ffff) | two_to_52) - 0x1p52;
    const bool is_code = payload >= 1 && payload <= static_cast<double>(Error::calc);
    const bool failed = (bits & exponent) == exponent;
    const double code = is_code ? payload : static_cast<double>(Error::num);
    numbers[i] = failed ? code : numbers[i];
    tags[i] = failed ? Tag::error : plain;
  }
}

void pass_errors(Source from, Room out, int rows) {
  const double* __restrict from_numbers = from.numbers;
  const Tag* __restrict from_tags = from.tags;
  double* __restrict numbers = out.numbers;
  Tag* __restrict tags = out.tags;
  for (int i = 0; i < rows; ++i) {
    const bool failed = from_tags[i] == Tag::error;
    const double code = from_numbers[i];
    const double number = numbers[i];
    const Tag tag = tags[i];
    numbers[i] = failed ? code : number;
    tags[i] = failed ? Tag::error : tag;
  }
}

template <class T>
void select(const double* condition, const T* then, const T* otherwise, T* __restrict out,
            int rows) {
  for (int i = 0; i < rows; ++i) {
    const T a = then[i];
    const T b = otherwise[i];
    out[i] = condition[i] != 0 ? a : b;
  }
}

void fill(double x, double* out, int rows) {
  for (int i = 0; i < rows; ++i) out[i] = x;
}

void count_from(double first, double* out, int rows) {
  for (int i = 0; i < rows; ++i) out[i] = first + i;
}

bool memo_entries(Source cells, int size, int* __restrict entries, int rows) {
  int strays = 0;
  for (int i = 0; i < rows; ++i) {
    const double id = cells.numbers[i];
    const bool is_text = cells.tags[i] == Tag::text;
    const bool is_listed = (id >= 0) & (id < size);
    entries[i] = static_cast<int>(is_text & is_listed ? id : size);
    strays |= static_cast<int>(is_text & !is_listed);
  }
  return strays == 0;
}

void stream(const void* from, void* to, int bytes) {
  const auto* source = static_cast<const char*>(from);
  auto* target = static_cast<char*>(to);
  int done = 0;
#if defined(__SSE2__)
  const auto before_multiple_of = [&](unsigned size) {
    const auto gap = static_cast<int>(-reinterpret_cast<std::uintptr_t>(to) % size);
    return gap < bytes ? gap : bytes;
  };
  const auto stream_until = [&](int end) {
    for (; done + 16 <= end; done += 16) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(target + done),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + done)));
    }
  };
  done = before_multiple_of(16);
  if (done > 0) __builtin_memcpy(target, source, done);
#if defined(__AVX512F__)
  for (stream_until(before_multiple_of(64)); done + 64 <= bytes; done += 64) {
    _mm512_stream_si512(reinterpret_cast<__m512i*>(target + done),
                        _mm512_loadu_si512(source + done));
  }
#endif
  stream_until(bytes);
#endif
  if (done < bytes) __builtin_memcpy(target + done, source + done, bytes - done);
}

void end_streams() {
#if defined(__SSE2__)
  _mm_sfence();
#endif
}

bool are_plain(const double* numbers, int rows, bool are_results) {
  constexpr std::uint64_t exponent = 0x7ff0'0000'0000'0000;
  const std::uint64_t banned = are_results ? std::uint64_t{1} << 63 : exponent;
  std::uint64_t odd = 0;
  for (int i = 0; i < rows; ++i) {
    const auto bits = __builtin_bit_cast(std::uint64_t, numbers[i]);
    odd |= static_cast<std::uint64_t>((bits & exponent) == exponent) |
           static_cast<std::uint64_t>(bits == banned);
  }
  return odd == 0;
}

bool are_ids(const double* numbers, int rows, double count) {
  std::uint64_t odd = 0;
  for (int i = 0; i < rows; ++i) {
    const double x = numbers[i];
    // Doubles from 2^52 on are whole.
    odd |= (x >= 0) & (x < count) & (x + 0x1p52 - 0x1p52 == x) ? 0 : 1;
  }
  return odd == 0;
}

int carry(const double* next, double* __restrict carried, const double* active,
          double* __restrict moved, double max_change, int rows) {
  std::int64_t count = 0;
  for (int i = 0; i < rows; ++i) {
    const double before = carried[i];
    const double candidate = next[i] + 0.0;
    const double after = active[i] != 0 ? candidate : before;
    const double mark = moved[i];
    const double now =
        (after == before) | (__builtin_fabs(after - before) < max_change) ? mark : 1.0;
    carried[i] = after;
    moved[i] = now;
    count += now != 0 ? 1 : 0;
  }
  return static_cast<int>(count);
}

void copy_results(const double* from, double* __restrict to, int rows) {
  for (int i = 0; i < rows; ++i) to[i] = from[i] + 0.0;
}

}  // namespace

const Sweeps FILLDOWN_SWEEPS = {
    tags_in,      decode_failures, pass_errors, select<double>, select<Tag>, fill,  count_from,
    memo_entries, stream,          end_streams, are_plain,      are_ids,     carry, copy_results};

}  // namespace filldown::cpu
