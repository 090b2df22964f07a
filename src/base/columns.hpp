// Reading the host's cells as contiguous columns.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/kernel.hpp"
#include "filldown/cells.hpp"

namespace filldown {

// Recycles large blocks of memory, because fresh pages cost more than most formulas do. Safe
// across threads; blocks may outlive it.
class BufferPool {
 public:
  BufferPool();

  // Uninitialised, and aligned to 128 bytes.
  template <class T>
  std::shared_ptr<T[]> take(std::size_t count) {
    return std::static_pointer_cast<T[]>(take_bytes(count * sizeof(T)));
  }

 private:
  struct State;
  std::shared_ptr<void> take_bytes(std::size_t bytes);

  std::shared_ptr<State> state_;
};

// A column, and what keeps it alive if it is not the host's memory.
struct HeldColumn {
  kernel::Column cells = {};
  std::shared_ptr<const void> owner = nullptr;
  // Names exactly these rows. Identity 0 if any chunk behind them has no version.
  Version version = {};
};

inline Value read_cell(const Cells& cells, Cell cell) {
  const Value value = cells.lone_value(cell);
  return value.tag == Tag::blank ? Value{} : value;
}

// The rows of a chunk that lie in [first, end).
Chunk clipped(Chunk chunk, int first, int end);

// Up to `rows` rows from `top` down: fewer where the data ends. Borrowed if one chunk holds them.
// Tags are null if the chunks have none.
HeldColumn read_column(const Cells& cells, Cell top, int rows, BufferPool& pool);
// The same from `first` rightwards.
HeldColumn read_row(const Cells& cells, Cell first, int columns, BufferPool& pool);

// An area, as function bodies read it.
class HeldRange {
 public:
  HeldRange() = default;
  HeldRange(const Cells& cells, const Area& area, BufferPool& pool);
  // `columns` may be fewer than `width`, and shorter than `rows`.
  HeldRange(std::vector<HeldColumn> columns, int rows, int width);
  // With its rows and columns changed over.
  static HeldRange turned(const Cells& cells, const Area& area, BufferPool& pool);

  // Valid while this object lives.
  kernel::Range range() const;
  // Names the whole contents; identity 0 if a column has no version.
  Version version() const;

 private:
  void add(HeldColumn column);

  // What is behind the columns, whether or not it is one of them.
  std::vector<HeldColumn> held_;
  std::vector<kernel::Column> columns_;
  int rows_ = 0;
  int width_ = 0;
  int used_rows_ = 0;
};

// The cells that a reference names from `own`, with its corners in order, on its first sheet.
// Empty if a corner falls off the sheet.
Area resolve(const Reference& reference, Cell own);

}  // namespace filldown
