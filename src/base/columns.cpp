#include "base/columns.hpp"

#include <algorithm>

#include "base/version_digest.hpp"

namespace filldown {
namespace {

// A range this flat is read row by row, and then laid out in columns.
constexpr int most_flat_rows = 8;
constexpr int least_flat_columns = 64;

void copy_chunk(const Chunk& chunk, double* numbers, Tag* tags) {
  std::copy_n(chunk.numbers, chunk.rows, numbers);
  if (chunk.tags != nullptr) {
    std::copy_n(chunk.tags, chunk.rows, tags);
  } else if (tags != nullptr) {
    std::fill_n(tags, chunk.rows, Tag::number);
  }
}

HeldColumn gather(const std::vector<Chunk>& chunks, int top, BufferPool& pool) {
  const int rows = chunks.back().first_row + chunks.back().rows - top;
  int plain_rows = 0;
  for (const Chunk& chunk : chunks) plain_rows += chunk.tags == nullptr ? chunk.rows : 0;
  const bool tagged = plain_rows < rows;

  const auto size = static_cast<std::size_t>(rows);
  const std::shared_ptr<double[]> memory = pool.take<double>(size + (tagged ? size / 8 + 1 : 0));
  double* numbers = memory.get();
  Tag* tags = tagged ? reinterpret_cast<Tag*>(numbers + rows) : nullptr;
  int row = 0;
  for (const Chunk& chunk : chunks) {
    const int start = chunk.first_row - top;
    std::fill(numbers + row, numbers + start, 0.0);
    if (tagged) std::fill(tags + row, tags + start, Tag::blank);
    copy_chunk(chunk, numbers + start, tagged ? tags + start : nullptr);
    row = start + chunk.rows;
  }
  return {{numbers, tags, rows}, memory};
}

void add_chunk(VersionDigest& digest, const Chunk& chunk, int top) {
  digest.add(chunk.version).add(chunk.first_row).add(chunk.rows).add(top);
}

}  // namespace

Chunk clipped(Chunk chunk, int first, int end) {
  const int skipped = std::max(0, first - chunk.first_row);
  chunk.rows = std::min(chunk.rows, end - chunk.first_row) - skipped;
  if (chunk.rows <= 0) return {};
  chunk.first_row += skipped;
  chunk.numbers += skipped;
  if (chunk.tags != nullptr) chunk.tags += skipped;
  return chunk;
}

HeldColumn read_column(const Cells& cells, Cell top, int rows, BufferPool& pool) {
  const int end = top.row + rows;
  const auto chunk_from = [&](int row) {
    return row < end ? clipped(cells.chunk({top.sheet, row, top.column}), row, end) : Chunk{};
  };
  VersionDigest digest;
  const Chunk first = chunk_from(top.row);
  if (first.rows == 0) return {.version = digest.version()};

  Chunk next = chunk_from(first.first_row + first.rows);
  add_chunk(digest, first, top.row);
  if (first.first_row == top.row && next.rows == 0) {
    return {{first.numbers, first.tags, first.rows}, nullptr, digest.version()};
  }
  std::vector<Chunk> chunks = {first};
  for (; next.rows > 0; next = chunk_from(next.first_row + next.rows)) {
    chunks.push_back(next);
    add_chunk(digest, next, top.row);
  }
  HeldColumn column = gather(chunks, top.row, pool);
  column.version = digest.version();
  return column;
}

HeldColumn read_row(const Cells& cells, Cell first, int columns, BufferPool& pool) {
  const int end = std::min(first.column + columns, cells.used_columns(first.sheet));
  const auto chunk_from = [&](int column) {
    return clipped(cells.row_chunk({first.sheet, first.row, column}), column, end);
  };
  if (end <= first.column) return {.version = VersionDigest().version()};
  Chunk next = chunk_from(first.column);
  if (next.rows == end - first.column) {
    VersionDigest digest;
    add_chunk(digest, next, ~first.column);
    return {{next.numbers, next.tags, next.rows}, nullptr, digest.version()};
  }

  int count = end - first.column;
  const std::shared_ptr<double[]> memory = pool.take<double>(count + count / 8 + 1);
  double* const numbers = memory.get();
  Tag* const tags = reinterpret_cast<Tag*>(numbers + count);
  for (int i = 0; i < count;) {
    if (next.rows == 0 || next.first_row > first.column + i) {
      const Value value = cells.lone_value({first.sheet, first.row, first.column + i});
      numbers[i] = value.number;
      tags[i++] = value.tag;
      continue;
    }
    copy_chunk(next, numbers + i, tags + i);
    i += next.rows;
    if (i < count) next = chunk_from(first.column + i);
  }
  while (count > 0 && tags[count - 1] == Tag::blank) --count;
  return {{numbers, tags, count}, memory};
}

HeldRange::HeldRange(const Cells& cells, const Area& area, BufferPool& pool)
    : rows_(area.rows), width_(area.columns) {
  const int width = std::clamp(cells.used_columns(area.sheet) - area.column, 0, area.columns);
  if (area.rows > most_flat_rows || width < least_flat_columns) {
    held_.reserve(static_cast<std::size_t>(width));
    columns_.reserve(held_.capacity());
    for (int i = 0; i < width; ++i) {
      add(read_column(cells, {area.sheet, area.row, area.column + i}, area.rows, pool));
    }
    while (!columns_.empty() && columns_.back().rows == 0) columns_.pop_back();
    return;
  }

  HeldRange flat = turned(cells, area, pool);
  const kernel::Range rows = flat.range();
  used_rows_ = rows.used_columns;
  const auto size = static_cast<std::size_t>(rows.used_rows) * used_rows_;
  const std::shared_ptr<double[]> memory = pool.take<double>(size + size / 8 + 1);
  double* numbers = memory.get();
  Tag* tags = reinterpret_cast<Tag*>(numbers + size);
  columns_.resize(rows.used_rows);
  for (int column = 0; column < rows.used_rows; ++column) {
    columns_[column] = {numbers, tags, used_rows_};
    for (int row = 0; row < used_rows_; ++row) {
      const kernel::Value value = kernel::grid_cell(rows.grid, column, row);
      *numbers++ = value.number;
      *tags++ = static_cast<Tag>(value.tag);
    }
  }
  held_.push_back({.owner = memory, .version = flat.version()});
}

HeldRange::HeldRange(std::vector<HeldColumn> columns, int rows, int width)
    : rows_(rows), width_(width) {
  for (HeldColumn& column : columns) add(std::move(column));
}

HeldRange HeldRange::turned(const Cells& cells, const Area& area, BufferPool& pool) {
  std::vector<HeldColumn> rows;
  for (int i = 0; i < area.rows; ++i) {
    rows.push_back(read_row(cells, {area.sheet, area.row + i, area.column}, area.columns, pool));
  }
  HeldRange held(std::move(rows), area.columns, area.rows);
  while (!held.columns_.empty() && held.columns_.back().rows == 0) held.columns_.pop_back();
  return held;
}

void HeldRange::add(HeldColumn column) {
  columns_.push_back(column.cells);
  used_rows_ = std::max(used_rows_, column.cells.rows);
  held_.push_back(std::move(column));
}

kernel::Range HeldRange::range() const {
  return {{columns_.data()}, 0, 0, rows_, width_, used_rows_, static_cast<int>(columns_.size())};
}

Version HeldRange::version() const {
  VersionDigest digest;
  digest.add(rows_).add(width_);
  for (const HeldColumn& column : held_) digest.add(column.version);
  return digest.version();
}

Area resolve(const Reference& reference, Cell own) {
  const auto [top, bottom] =
      std::minmax({reference.top.from(own.row), reference.bottom.from(own.row)});
  const auto [left, right] =
      std::minmax({reference.left.from(own.column), reference.right.from(own.column)});
  // A host may have more rows than Excel.
  if (top < 0 || left < 0 || right >= max_columns) return {};
  const int sheet = reference.sheet == Reference::own_sheet ? own.sheet : reference.sheet;
  return {sheet, top, left, bottom - top + 1, right - left + 1};
}

}  // namespace filldown
