#pragma once

namespace filldown::cpu {

// Asks memory for some rows of a column, which may be absent.
template <class T>
void prefetch_rows(const T* column, int first, int end) {
  constexpr int line = 64 / sizeof(T);
  if (column == nullptr) return;
  for (int row = first; row < end; row += line) __builtin_prefetch(column + row);
}

}  // namespace filldown::cpu
