#include "workbook/grid.hpp"

#include <algorithm>
#include <random>
#include <span>

namespace filldown::workbook {
namespace {

/// The longest run of blanks that is stored to keep a column in one piece.
constexpr std::int32_t max_gap = 64;

}  // namespace

std::uint64_t new_identity() {
  std::random_device source;
  // The upper half is left free for counting on from here without reaching 0.
  return std::uniform_int_distribution<std::uint64_t>(1, std::uint64_t{1} << 63)(source);
}

void Grid::Segment::extend_to(std::int32_t end_row) {
  if (end_row == end() + 1) {
    numbers.push_back(0);
    tags.push_back(Tag::blank);
  } else if (end_row > end()) {
    numbers.resize(end_row - row);
    tags.resize(end_row - row, Tag::blank);
  }
}

void Grid::Segment::put(std::int32_t at_row, Value value) {
  numbers[at_row - row] = value.number;
  tags[at_row - row] = value.tag;
  ++version.revision;
}

Chunk Grid::chunk(Cell cell) const {
  const Column* column = columns_.find(cell.sheet, cell.column);
  if (!column) return {};
  const auto segment = first_ending_after(column->segments, cell.row);
  if (segment == column->segments.end()) return {};
  return {segment->row, segment->end() - segment->row, segment->numbers.data(),
          segment->tags.data(), segment->is_open ? Version{} : segment->version};
}

Value Grid::value_in(const Segments& segments, std::int32_t row) {
  const auto segment = first_ending_after(segments, row);
  if (segment == segments.end() || segment->row > row) return {};
  return segment->at(row);
}

Value Grid::value(Cell cell) const {
  const Column* column = columns_.find(cell.sheet, cell.column);
  return column ? value_in(column->segments, cell.row) : Value{};
}

Value Grid::loaded_value(Cell cell) const {
  const Column* column = columns_.find(cell.sheet, cell.column);
  if (!column) return {};
  return value_in(column->loaded ? *column->loaded : column->segments, cell.row);
}

Area Grid::extent(std::int32_t sheet) const {
  Area area{.sheet = sheet, .columns = column_count(sheet)};
  for (std::int32_t column = 0; column < area.columns; ++column) {
    const Segments& segments = columns_.find(sheet, column)->segments;
    if (!segments.empty()) area.rows = std::max(area.rows, segments.back().end());
  }
  return area;
}

void Grid::load(Cell cell, Value value) {
  Segments& segments = columns_.obtain(cell.sheet, cell.column).segments;
  cover(segments, cell.row, cell.row + 1).put(cell.row, value);
}

void Grid::reserve(Cell cell) {
  cover(columns_.obtain(cell.sheet, cell.column).segments, cell.row, cell.row + 1);
}

void Grid::set(Cell cell, Value value) {
  cover(segments_to_change(cell), cell.row, cell.row + 1).put(cell.row, value);
}

void Grid::copy(const Grid& from, const Area& area) {
  for (Area column = {area.sheet, area.row, area.column, area.rows, 1};
       column.column < end_column(area); ++column.column) {
    Segment& segment = cover(segments_to_change(first_cell(column)), area.row, end_row(area));
    std::fill_n(segment.numbers.begin() + (area.row - segment.row), area.rows, 0.0);
    std::fill_n(segment.tags.begin() + (area.row - segment.row), area.rows, Tag::blank);
    ++segment.version.revision;
    from.for_each_stored(column, [&](Cell cell, Value value) { segment.put(cell.row, value); });
  }
}

void Grid::renew_versions() {
  last_identity_ = new_identity();
  for (std::int32_t sheet = 0; sheet < columns_.sheet_count(); ++sheet) {
    for (std::int32_t column = 0; column < column_count(sheet); ++column) {
      for (Segment& segment : columns_.obtain(sheet, column).segments) {
        segment.version = {++last_identity_, 0};
      }
    }
  }
}

Results Grid::open(const Area& area) {
  Segment& segment = cover(segments_to_change(first_cell(area)), area.row, end_row(area));
  segment.is_open = true;
  const std::int32_t offset = area.row - segment.row;
  return {std::span(segment.numbers).subspan(offset, area.rows),
          std::span(segment.tags).subspan(offset, area.rows)};
}

void Grid::close(const Area& area) {
  Segment& segment = *first_ending_after(segments_to_change(first_cell(area)), area.row);
  segment.is_open = false;
  ++segment.version.revision;
}

Grid::Segments& Grid::segments_to_change(Cell cell) {
  Column& column = columns_.obtain(cell.sheet, cell.column);
  if (!column.loaded) column.loaded = column.segments;
  return column.segments;
}

Grid::Segment& Grid::cover(Segments& segments, std::int32_t row, std::int32_t end) {
  // Readers add each cell to the last segment.
  if (!segments.empty() && segments.back().row <= row && row <= segments.back().end() + max_gap) {
    Segment& last = segments.back();
    if (end > last.end()) ++last.version.revision;
    last.extend_to(end);
    return last;
  }
  const auto holder = first_ending_after(segments, row);
  if (holder != segments.end() && holder->row <= row && end <= holder->end()) return *holder;

  auto first = first_ending_after(segments, row - max_gap - 1);
  if (first == segments.end() || first->row > row) {
    first = segments.insert(first, {.row = row, .version = {++last_identity_, 0}});
  }
  // Segments stay more than a gap apart, so those that the growth comes near are taken in.
  auto next = first + 1;
  for (; next != segments.end() && next->row <= end + max_gap; ++next) {
    first->extend_to(next->row);
    first->numbers.insert(first->numbers.end(), next->numbers.begin(), next->numbers.end());
    first->tags.insert(first->tags.end(), next->tags.begin(), next->tags.end());
  }
  first->extend_to(end);
  ++first->version.revision;
  segments.erase(first + 1, next);
  return *first;
}

}  // namespace filldown::workbook
