#include "opencl/chunk.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/text_space.hpp"

namespace filldown::kernel {
#include "core/basics.cl"
}

namespace filldown::opencl {
namespace {

using Source = ArrayParameter::Source;

template <class T>
HostArray input_of(std::span<const T> elements) {
  return {.input = std::as_bytes(elements), .element_size = sizeof(T)};
}

template <class T>
HostArray input_of(const T* first, std::size_t count) {
  return input_of(std::span(first, count));
}

template <class T>
HostArray output_of(T* first, std::size_t count) {
  return {.output = std::as_writable_bytes(std::span(first, count)), .element_size = sizeof(T)};
}

// The window as some rows see it, cut down to the cells that they read.
functions::Window cut(const functions::Window& window, RowSpan rows) {
  const int top = window.top + rows.first * window.top_step;
  const int end = window.end + rows.first * window.end_step;
  const int height = std::max(0, end + (rows.count - 1) * window.end_step - top);
  return {kernel::subrange(window.whole, top, 0, height, window.whole.columns), 0, end - top,
          window.top_step, window.end_step};
}

std::size_t used_cells(const kernel::Range& cells) {
  return static_cast<std::size_t>(cells.used_rows) * cells.used_columns;
}

// The columns of a range, each cut down to those of its used rows that the host holds.
std::vector<kernel::Column> columns_of(const kernel::Range& cells) {
  std::vector<kernel::Column> columns(cells.used_rows > 0 ? cells.used_columns : 0);
  for (int i = 0; i < std::ssize(columns); ++i) {
    const kernel::Column& whole = cells.grid.columns[cells.left + i];
    if (whole.rows <= cells.top) continue;
    columns[i] = {whole.numbers + cells.top,
                  whole.tags != nullptr ? whole.tags + cells.top : nullptr,
                  std::min(whole.rows - cells.top, cells.used_rows)};
  }
  return columns;
}

// An input that is the same for all rows.
HostArray shared_input(const ArrayParameter& array, const plan::Stage& stage,
                       const plan::StageArguments& arguments) {
  if (array.source == Source::flat) return input_of(arguments.flats.at(array.slot).numbers);
  TextSpace* const texts = arguments.texts;
  if (texts == nullptr || texts->size() == 0) return {};
  switch (array.source) {
    case Source::text_numbers: return input_of(texts->numbers(stage.dialect));
    case Source::text_classes: return input_of(texts->classes());
    case Source::text_ranks: return input_of(texts->ranks());
    default: return input_of(texts->spellings());
  }
}

std::size_t frame_words(const Kernel& kernel) {
  return kernel.frame.offset(static_cast<int>(kernel.arrays.size()));
}

std::vector<std::int64_t> frame_of(const Kernel& kernel, const plan::StageArguments& arguments,
                                   RowSpan rows) {
  std::vector<std::int64_t> frame(frame_words(kernel));
  frame[FrameLayout::row_count] = rows.count;
  frame[FrameLayout::first_row] = rows.first;
  for (int slot = 0; slot < kernel.frame.uniforms; ++slot) {
    const Value& value = arguments.uniforms.at(slot);
    frame[kernel.frame.uniform(slot)] = std::bit_cast<std::int64_t>(value.number);
    frame[kernel.frame.uniform(slot) + 1] = static_cast<std::int64_t>(value.tag);
  }
  for (int slot = 0; slot < kernel.frame.windows; ++slot) {
    const auto [cells, top, end, top_step, end_step] = cut(arguments.windows.at(slot).window, rows);
    const WindowGeometry geometry = {
        cells.used_rows, cells.used_columns, cells.columns, top, end, top_step, end_step};
    std::memcpy(&frame[kernel.frame.window(slot)], &geometry, sizeof geometry);
  }
  return frame;
}

}  // namespace

HostChunk::HostChunk(const Kernel& kernel, const plan::Stage& stage,
                     const plan::StageArguments& arguments, RowSpan rows)
    : frame(frame_of(kernel, arguments, rows)) {
  const auto memory_of = [&](const ArrayParameter& array) {
    switch (array.source) {
      case Source::column_numbers:
        return input_of(arguments.columns.at(array.slot).numbers + rows.first, rows.count);
      case Source::column_tags: {
        const Tag* const tags = arguments.columns.at(array.slot).tags;
        return input_of(tags != nullptr ? tags + rows.first : number_tags(rows.count), rows.count);
      }
      case Source::window_numbers:
        return window_numbers(cut(arguments.windows.at(array.slot).window, rows).whole);
      case Source::window_tags:
        return window_tags(cut(arguments.windows.at(array.slot).window, rows).whole);
      case Source::output_numbers:
        return output_of(arguments.outputs.at(array.slot).numbers + rows.first, rows.count);
      case Source::output_tags: {
        Tag* const tags = arguments.outputs.at(array.slot).tags;
        return output_of(
            tags != nullptr ? tags + rows.first : own_tags_.emplace_back(rows.count).data(),
            rows.count);
      }
      default: return shared_input(array, stage, arguments);
    }
  };
  for (const ArrayParameter& array : kernel.arrays) arrays.push_back(memory_of(array));
}

std::uint64_t HostChunk::bytes(const Kernel& kernel, const plan::Stage& stage,
                               const plan::StageArguments& arguments, RowSpan rows) {
  const auto bytes_of = [&](const ArrayParameter& array) -> std::uint64_t {
    const auto cells = [&] {
      return used_cells(cut(arguments.windows.at(array.slot).window, rows).whole);
    };
    switch (array.source) {
      case Source::column_numbers:
      case Source::output_numbers: return rows.count * sizeof(double);
      case Source::column_tags:
      case Source::output_tags: return rows.count * sizeof(Tag);
      case Source::window_numbers: return cells() * sizeof(double);
      case Source::window_tags: return cells() * sizeof(Tag);
      default: return shared_input(array, stage, arguments).input.size();
    }
  };
  std::uint64_t total = frame_words(kernel) * sizeof(std::int64_t);
  for (const ArrayParameter& array : kernel.arrays) total += bytes_of(array);
  return total;
}

HostArray HostChunk::window_numbers(const kernel::Range& cells) {
  const std::vector<kernel::Column> columns = columns_of(cells);
  if (columns.size() == 1 && columns[0].rows == cells.used_rows) {
    return input_of(columns[0].numbers, cells.used_rows);
  }
  std::vector<double>& grid = own_numbers_.emplace_back();
  grid.reserve(used_cells(cells));
  for (const kernel::Column& column : columns) {
    grid.insert(grid.end(), column.numbers, column.numbers + column.rows);
    grid.insert(grid.end(), cells.used_rows - column.rows, 0.0);
  }
  return input_of(grid.data(), grid.size());
}

HostArray HostChunk::window_tags(const kernel::Range& cells) {
  const std::vector<kernel::Column> columns = columns_of(cells);
  const auto is_full = [&](const kernel::Column& column) { return column.rows == cells.used_rows; };
  if (std::ranges::all_of(columns, is_full)) {
    if (std::ranges::none_of(columns, &kernel::Column::tags)) return {};
    if (columns.size() == 1) return input_of(columns[0].tags, cells.used_rows);
  }
  std::vector<Tag>& grid = own_tags_.emplace_back();
  grid.reserve(used_cells(cells));
  for (const kernel::Column& column : columns) {
    if (column.tags != nullptr) {
      grid.insert(grid.end(), column.tags, column.tags + column.rows);
    } else {
      grid.insert(grid.end(), column.rows, Tag::number);
    }
    grid.insert(grid.end(), cells.used_rows - column.rows, Tag::blank);
  }
  return input_of(grid.data(), grid.size());
}

const Tag* HostChunk::number_tags(int count) {
  if (number_tags_ == nullptr) number_tags_ = own_tags_.emplace_back(count, Tag::number).data();
  return number_tags_;
}

}  // namespace filldown::opencl
