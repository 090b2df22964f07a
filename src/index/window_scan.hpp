// Summarising the window of every row of a group, by adding to summaries and never subtracting, so
// that a huge value leaves with its row.
//
// A summariser has a trivial `State`, and:
//   int used_rows;                       Rows from here on add nothing.
//   State empty();
//   void append(State&, int row);        Adds a row of `Window::whole` after those in the state,
//   void prepend(State&, int row);       or before them.
//   State merged(State first, State second);
#pragma once

#include <algorithm>
#include <optional>

#include "index/index.hpp"

namespace filldown::kernel {
#include "core/basics.cl"
}

namespace filldown::index {

// Enough rows to be worth a thread.
inline constexpr int window_task_rows = 16384;

// One column of nothing but numbers.
struct PlainCells {
  static constexpr int columns = 1;
  const double* numbers;
  int used_rows;

  kernel::Value at(int row, int /*column*/) const { return {numbers[row], kernel::NUMBER}; }
};

struct AnyCells {
  explicit AnyCells(const kernel::Range& range)
      : cells(range), columns(range.used_columns), used_rows(range.used_rows) {}

  kernel::Value at(int row, int column) const {
    return kernel::grid_cell(cells.grid, cells.top + row, cells.left + column);
  }

  kernel::Range cells;
  int columns;
  int used_rows;
};

// The stored cells of a used column of a range.
kernel::Column column_of(const kernel::Range& range, int column);

// Whether the used rows and columns hold nothing but numbers.
bool is_all_numbers(const kernel::Range& range);

std::optional<PlainCells> as_plain(const kernel::Range& range);

template <class Use>
void with_cells(const kernel::Range& range, Use use) {
  if (const std::optional<PlainCells> plain = as_plain(range)) {
    use(*plain);
  } else {
    use(AnyCells(range));
  }
}

template <class Use>
void with_cells(const kernel::Range& first, const kernel::Range& second, Use use) {
  const std::optional<PlainCells> a = as_plain(first);
  const std::optional<PlainCells> b = as_plain(second);
  if (a && b) {
    use(*a, *b);
  } else {
    use(AnyCells(first), AnyCells(second));
  }
}

// Uninitialised, and without tags.
Part new_column(const Request& request, std::size_t size);

// Puts the first error of each row's operands in that row of the column.
void mark_errors(const Request& request, Part& column);

constexpr bool slides(const functions::Window& window) {
  return window.top_step != 0 && window.end_step != 0;
}

// Calls `task(first, last)` on spans that cover [0, rows), and that part only where a row plus
// `phase` is a multiple of `size`.
template <class Task>
void for_each_span(ThreadPool& threads, int rows, int size, int phase, Task task) {
  threads.for_each((rows + phase + size - 1) / size, [&](std::size_t span) {
    const int start = static_cast<int>(span) * size - phase;
    task(std::max(start, 0), std::min(start + size, rows));
  });
}

namespace scans {

template <class Summariser>
auto appended(const Summariser& summariser, int top, int end) {
  auto state = summariser.empty();
  for (int row = top; row < std::min(end, summariser.used_rows); ++row) {
    summariser.append(state, row);
  }
  return state;
}

// Emits the rows from each of [first, last) down to `end`.
template <class Summariser, class Emit>
void suffixes(const Summariser summariser, int first, int last, int end, Emit emit) {
  auto state = summariser.empty();
  const int used = std::min(end, summariser.used_rows);
  for (int row = used - 1; row >= last; --row) summariser.prepend(state, row);
  for (int row = last - 1; row >= first; --row) {
    if (row < used) summariser.prepend(state, row);
    emit(row, state);
  }
}

// Emits, for each i in [first, last), the rows from `top` down to `end + i`.
template <class Summariser, class Emit>
void prefixes(const Summariser summariser, int first, int last, int top, int end, Emit emit) {
  auto state = appended(summariser, top, end + first);
  for (int i = first; i < last; ++i) {
    emit(i, state);
    if (end + i < summariser.used_rows) summariser.append(state, end + i);
  }
}

// The method of van Herk, Gil and Werman. Blocks as high as the window are aligned on the sheet's
// rows, so any span of a group gets the same bits. A window is the tail of one block and the head,
// perhaps empty, of the next.
template <class Summariser, class Emit>
void by_blocks(const Request& request, const Operand& range, int rows, const Summariser& summariser,
               Emit emit) {
  using State = typename Summariser::State;
  const int height = range.window.end;
  const int phase = range.sheet_row % height;
  const int span = (window_task_rows + height - 1) / height * height;
  for_each_span(request.threads, rows, span, phase, [&](int first, int end) {
    const auto room = request.buffers.take<State>(std::min(height, end - first));
    State* const tails = room.get();
    for (int border = first + height - (first + phase) % height; first < end; border += height) {
      const int last = std::min(border, end);
      suffixes(summariser, first, last, border,
               [=](int row, const State& tail) { tails[row - first] = tail; });
      prefixes(summariser, first, last, border, height, [=](int row, const State& head) {
        emit(row, Summariser::merged(tails[row - first], head));
      });
      first = last;
    }
  });
}

}  // namespace scans

// Calls `emit(row, state)` for `rows` rows, perhaps from several threads. Only sliding ranges of
// several rows and shrinking ranges leave the order of reading.
template <class Summariser, class Emit>
void scan_windows(const Request& request, const Operand& range, int rows,
                  const Summariser& summariser, Emit emit) {
  const functions::Window& window = range.window;
  if (slides(window) && window.end > 1) {
    scans::by_blocks(request, range, rows, summariser, emit);
  } else if (slides(window)) {
    for_each_span(request.threads, rows, window_task_rows, 0, [&](int first, int end) {
      for (int row = first; row < end; ++row) emit(row, scans::appended(summariser, row, row + 1));
    });
  } else if (window.top_step != 0) {
    scans::suffixes(summariser, 0, rows, window.end, emit);
  } else if (window.end_step != 0) {
    scans::prefixes(summariser, 0, rows, 0, window.end, emit);
  } else {
    const auto state = scans::appended(summariser, 0, window.end);
    for (int row = 0; row < rows; ++row) emit(row, state);
  }
}

}  // namespace filldown::index
