// Asking memory for what will soon be read.
#pragma once

namespace filldown {

// GCC takes a function that only prefetches for one that does nothing, and drops the calls of it.
// The empty statement counts as an effect.
[[gnu::always_inline]] inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  __asm__ volatile("");
}

// Some rows of a column, which may be absent.
template <class T>
void prefetch_rows(const T* column, int first, int end) {
  constexpr int line = 64 / sizeof(T);
  if (column == nullptr) return;
  for (int row = first; row < end; row += line) prefetch(column + row);
}

}  // namespace filldown
