#include "base/columns.hpp"

#include <algorithm>

#include "base/version_digest.hpp"

namespace filldown {
namespace {

// The rows of a chunk that lie in [first, end).
Chunk clipped(Chunk chunk, int first, int end) {
  const int skipped = std::max(0, first - chunk.first_row);
  chunk.rows = std::min(chunk.rows, end - chunk.first_row) - skipped;
  if (chunk.rows <= 0) return {};
  chunk.first_row += skipped;
  chunk.numbers += skipped;
  if (chunk.tags != nullptr) chunk.tags += skipped;
  return chunk;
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
    std::copy_n(chunk.numbers, chunk.rows, numbers + start);
    if (tagged) {
      std::fill(tags + row, tags + start, Tag::blank);
      if (chunk.tags != nullptr) {
        std::copy_n(chunk.tags, chunk.rows, tags + start);
      } else {
        std::fill_n(tags + start, chunk.rows, Tag::number);
      }
    }
    row = start + chunk.rows;
  }
  return {{numbers, tags, rows}, memory};
}

void add_chunk(VersionDigest& digest, const Chunk& chunk, int top) {
  digest.add(chunk.version).add(chunk.first_row).add(chunk.rows).add(top);
}

}  // namespace

Value read_cell(const Cells& cells, Cell cell) {
  const Chunk chunk = cells.chunk(cell);
  const int at = cell.row - chunk.first_row;
  if (at < 0 || at >= chunk.rows) return {};
  const Tag tag = chunk.tags != nullptr ? chunk.tags[at] : Tag::number;
  return {tag == Tag::blank ? 0 : chunk.numbers[at], tag};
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

namespace {

std::vector<HeldColumn> read_columns(const Cells& cells, const Area& area, BufferPool& pool) {
  const int width = std::clamp(cells.used_columns(area.sheet) - area.column, 0, area.columns);
  std::vector<HeldColumn> columns;
  columns.reserve(static_cast<std::size_t>(width));
  for (int i = 0; i < width; ++i) {
    columns.push_back(read_column(cells, {area.sheet, area.row, area.column + i}, area.rows, pool));
  }
  while (!columns.empty() && columns.back().cells.rows == 0) columns.pop_back();
  return columns;
}

}  // namespace

HeldRange::HeldRange(const Cells& cells, const Area& area, BufferPool& pool)
    : HeldRange(read_columns(cells, area, pool), area.rows, area.columns) {}

HeldRange::HeldRange(std::vector<HeldColumn> columns, int rows, int width)
    : held_(std::move(columns)), rows_(rows), width_(width) {
  columns_.reserve(held_.size());
  for (const HeldColumn& column : held_) {
    columns_.push_back(column.cells);
    used_rows_ = std::max(used_rows_, column.cells.rows);
  }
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
