#include "engine/batch/overlay.hpp"

#include <algorithm>
#include <mutex>

#include "base/columns.hpp"

namespace filldown::engine {

using namespace order;

namespace {

constexpr Direction other(Direction direction) {
  return direction == Direction::down ? Direction::across : Direction::down;
}

// With no version on either side, so that the host's chunk may stand for both.
bool lies_in_place(const Cells& host, const Group& group, const Results& results) {
  if (own_area(group).columns != 1 || results.version.identity != 0) return false;
  const Chunk lent = host.chunk(group.first);
  const int at = group.first.row - lent.first_row;
  return at >= 0 && at + group.count <= lent.rows && lent.tags != nullptr &&
         lent.version.identity == 0 && lent.numbers + at == results.numbers.data() &&
         lent.tags + at == results.tags.data();
}

// The one that comes first, cut short where the batch's own begins.
Chunk first_of(const Chunk& own, Chunk lent) {
  if (own.rows == 0) return lent;
  if (lent.rows == 0 || lent.first_row >= own.first_row) return own;
  lent.rows = std::min(lent.rows, own.first_row - lent.first_row);
  return lent;
}

}  // namespace

Overlay::Overlay(const Cells& host, const Batch& batch, const Graph& graph, Budget& budget,
                 eval::Memories& memories)
    : done(batch.groups.size()),
      host_(host),
      batch_(batch),
      graph_(graph),
      budget_(budget),
      memories_(memories) {
  std::vector<Area> laid(batch.groups.size());
  pieces_.reserve(batch.groups.size());
  for (int i = 0; i < batch.size(); ++i) {
    const Results& results = batch.results[i];
    const Area area = own_area(batch.groups[i]);
    pieces_.push_back({area, results.numbers.data(), results.tags.data()});
    is_in_place_.push_back(lies_in_place(host, batch.groups[i], results));
    if (!is_in_place_.back()) laid[i] = area;
    if (!is_empty(area)) used_columns_ = std::max(used_columns_, end_column(area));
  }
  index_ = AreaIndex(laid);
}

// Along a piece it is all of a line. The other way it is one cell.
Chunk Overlay::chunk_of(const Piece& piece, Direction direction, Cell cell) const {
  const Area area = oriented(piece.area, direction);
  const int position = position_of(cell, direction);
  const std::size_t at = piece.offset_of(cell);
  if (direction != AreaIndex::direction_of(piece.area)) {
    return {position, 1, piece.numbers + at, piece.tags + at};
  }
  const std::size_t line = at - (position - area.row);
  return {area.row, area.rows, piece.numbers + line, piece.tags + line, piece.version};
}

Chunk Overlay::own_chunk(Direction direction, Cell cell) const {
  const Cell seen = oriented(cell, direction);
  Chunk along;
  for (const AreaIndex::Line& line : index_.lines(direction, area_of(seen))) {
    const auto next = std::ranges::upper_bound(line.entries, seen.row, {}, &AreaIndex::Entry::end);
    if (next != line.entries.end()) along = chunk_of(pieces_[next->id], direction, cell);
  }
  if (along.rows > 0 && along.first_row <= seen.row) return along;

  const std::span<const std::pair<int, int>> crossing = crossings(direction, cell);
  const auto next = std::ranges::lower_bound(crossing, std::pair(seen.row, 0));
  if (next == crossing.end() || (along.rows > 0 && along.first_row < next->first)) return along;
  const Cell there = oriented(Cell{seen.sheet, next->first, seen.column}, direction);
  return chunk_of(pieces_[next->second], direction, there);
}

std::span<const std::pair<int, int>> Overlay::crossings(Direction direction, Cell cell) const {
  const Cell seen = oriented(cell, direction);
  const std::span<const AreaIndex::Line> lines =
      index_.lines(other(direction), {seen.sheet, 0, 0, 1, std::numeric_limits<int>::max()});
  if (lines.empty()) return {};
  const std::tuple key(direction, seen.sheet, seen.column);
  {
    const std::shared_lock lock(crossings_mutex_);
    if (const auto known = crossings_.find(key); known != crossings_.end()) return known->second;
  }
  std::vector<std::pair<int, int>> found;
  for (const AreaIndex::Line& line : lines) {
    for (const AreaIndex::Entry& entry : line.between(seen.column, seen.column + 1)) {
      found.emplace_back(line.index, entry.id);
    }
  }
  const std::scoped_lock lock(crossings_mutex_);
  return crossings_.try_emplace(key, std::move(found)).first->second;
}

Chunk Overlay::chunk(Cell cell) const {
  const Chunk own = own_chunk(Direction::down, cell);
  return own.rows > 0 && own.first_row <= cell.row ? own : first_of(own, host_.chunk(cell));
}

Chunk Overlay::row_chunk(Cell cell) const {
  const Chunk own = own_chunk(Direction::across, cell);
  return own.rows > 0 && own.first_row <= cell.column ? own : first_of(own, host_.row_chunk(cell));
}

Value Overlay::lone_value(Cell cell) const {
  const int id = index_.id_at(cell);
  if (id < 0) return host_.lone_value(cell);
  const Piece& piece = pieces_[id];
  const std::size_t at = piece.offset_of(cell);
  return {piece.numbers[at], piece.tags[at]};
}

std::int32_t Overlay::used_columns(std::int32_t sheet) const {
  return std::max(used_columns_, host_.used_columns(sheet));
}

void Overlay::pending_groups(const Area& area, std::vector<int>& found) const {
  graph_.index().for_each(area, [&](int id) {
    const Group& group = batch_.groups[id];
    if (done[id] == group.count) return;
    if (done[id] == 0 ||
        overlap(area, own_area(part_of(group, done[id], group.count - done[id])))) {
      found.push_back(id);
    }
  });
}

bool Overlay::is_calculated(const Area& area) const {
  if (walk != nullptr && !walk->is_ready(area)) return false;
  if (walk != nullptr && !asks_about_others) return true;
  std::vector<int> pending;
  pending_groups(area, pending);
  if (!pending.empty()) return false;
  if (host_.is_calculated(area)) return true;
  // The host may count the batch's own cells as not calculated.
  std::int64_t own_cells = 0;
  graph_.index().for_each_line(area, [&](const AreaIndex::Line& /*line*/, auto entries) {
    for (const AreaIndex::Entry& entry : entries) {
      const Area& filled = graph_.filled(entry.id);
      own_cells += oriented(intersection(area, filled), AreaIndex::direction_of(filled)).rows;
    }
  });
  return own_cells == cell_count(area);
}

void Overlay::start_from_host(int group, int first) {
  const Group& cells = batch_.groups[group];
  for (int i = first; i < cells.count && !is_in_place(group); ++i) {
    const Value value = read_cell(host_, advanced(cells.first, cells.direction, i));
    batch_.results[group].numbers[i] = value.number;
    batch_.results[group].tags[i] = value.tag;
  }
}

}  // namespace filldown::engine
