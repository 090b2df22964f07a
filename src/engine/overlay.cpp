#include "engine/overlay.hpp"

#include <algorithm>

#include "engine/geometry.hpp"
#include "plan/shape.hpp"

namespace filldown::engine {

Overlay::Overlay(const Cells& host, const Batch& batch)
    : host_(host), batch_(batch), states_(batch.groups.size()) {
  for (int i = 0; i < batch.size(); ++i) {
    const Group& group = batch.groups[i];
    if (group.count == 0) continue;
    const Area area = area_of(group);
    used_columns_ = std::max(used_columns_, area.column + area.columns);
    if (area.columns == 1) {
      down_.push_back({area.sheet, area.column, area.row + area.rows, i});
    } else {
      across_.push_back({area.sheet, area.row, area.column + area.columns, i});
    }
  }
  std::ranges::sort(down_);
  std::ranges::sort(across_);
  for (const Entry& entry : across_) {
    const int first = batch.groups[entry.group].first.column;
    across_by_columns_[{entry.sheet, first, entry.end}].push_back(entry);
  }
}

void Overlay::groups_in(const Area& area, std::vector<int>& found) const {
  const auto search = [&](const std::vector<Entry>& entries, int line, int lines, int position) {
    auto entry = entries.begin();
    while (true) {
      entry = std::lower_bound(entry, entries.end(), Entry{area.sheet, line, position + 1, 0});
      if (entry == entries.end() || entry->sheet != area.sheet || entry->line >= lines) return;
      if (entry->line > line) {
        line = entry->line;
        continue;
      }
      for (; entry != entries.end() && entry->line == line; ++entry) {
        if (is_empty(intersection(area, area_of(batch_.groups[entry->group])))) break;
        found.push_back(entry->group);
      }
      ++line;
    }
  };
  if (is_empty(area)) return;
  search(down_, area.column, area.column + area.columns, area.row);
  search(across_, area.row, area.row + area.rows, area.column);
}

std::optional<int> Overlay::find_overlap() const {
  std::vector<int> found;
  for (int i = 0; i < batch_.size(); ++i) {
    found.clear();
    groups_in(area_of(batch_.groups[i]), found);
    if (std::ranges::any_of(found, [&](int other) { return other != i; })) return i;
  }
  return std::nullopt;
}

Chunk Overlay::own_chunk(Cell cell) const {
  Chunk chunk;
  const auto down =
      std::ranges::lower_bound(down_, Entry{cell.sheet, cell.column, cell.row + 1, 0});
  if (down != down_.end() && down->sheet == cell.sheet && down->line == cell.column) {
    const Group& group = batch_.groups[down->group];
    const Results& results = batch_.results[down->group];
    chunk = {group.first.row, group.count, results.numbers.data(), results.tags.data(),
             states_[down->group].version};
  }
  const Entry* const across = first_across(cell);
  if (across == nullptr || (chunk.rows > 0 && across->line > chunk.first_row)) return chunk;
  const int index = cell.column - batch_.groups[across->group].first.column;
  const Results& results = batch_.results[across->group];
  return {across->line, 1, &results.numbers[index], &results.tags[index]};
}

const Overlay::Entry* Overlay::first_across(Cell cell) const {
  const Entry from = {cell.sheet, cell.row, cell.column + 1, 0};
  const auto next = std::ranges::lower_bound(across_, from);
  if (next == across_.end() || next->sheet != cell.sheet) return nullptr;
  if (batch_.groups[next->group].first.column <= cell.column && cell.column < next->end) {
    return &*next;
  }
  const Entry* first = nullptr;
  const auto end = across_by_columns_.lower_bound({cell.sheet, cell.column + 1, 0});
  for (auto table = across_by_columns_.lower_bound({cell.sheet, 0, 0}); table != end; ++table) {
    const std::vector<Entry>& rows = table->second;
    if (rows.front().end <= cell.column) continue;
    const auto row = std::ranges::lower_bound(rows, from);
    if (row != rows.end() && (first == nullptr || *row < *first)) first = &*row;
  }
  return first;
}

Chunk Overlay::chunk(Cell cell) const {
  const Chunk own = own_chunk(cell);
  if (own.rows > 0 && own.first_row <= cell.row) return own;
  Chunk lent = host_.chunk(cell);
  if (own.rows == 0) return lent;
  if (lent.rows == 0 || lent.first_row >= own.first_row) return own;
  lent.rows = std::min(lent.rows, own.first_row - lent.first_row);
  return lent;
}

std::int32_t Overlay::used_columns(std::int32_t sheet) const {
  return std::max(used_columns_, host_.used_columns(sheet));
}

std::optional<Overlay::Place> Overlay::first_pending(const Area& area) const {
  std::vector<int> groups;
  groups_in(area, groups);
  for (const int i : groups) {
    const Group& group = batch_.groups[i];
    const Area common = intersection(area, area_of(group));
    const int first = common.row - group.first.row + common.column - group.first.column;
    const int end = first + common.rows * common.columns;
    for (int index = std::max(first, states_[i].done_count); index < end; ++index) {
      if (progress({i, index}) != Progress::done) return Place{i, index};
    }
  }
  return std::nullopt;
}

bool Overlay::is_calculated(const Area& area) const {
  if (first_pending(area)) return false;
  // The host may count the batch's own cells as not calculated.
  std::vector<int> groups;
  groups_in(area, groups);
  std::int64_t own_cells = 0;
  for (const int i : groups) {
    const Area common = intersection(area, area_of(batch_.groups[i]));
    own_cells += std::int64_t{common.rows} * common.columns;
  }
  return own_cells == std::int64_t{area.rows} * area.columns || host_.is_calculated(area);
}

Overlay::Progress Overlay::progress(Place place) const {
  const GroupState& state = states_[place.group];
  if (place.index < state.done_count) return Progress::done;
  return state.cells.empty() ? Progress::waiting : state.cells[place.index];
}

void Overlay::set_progress(Place place, Progress progress) {
  GroupState& state = states_[place.group];
  state.cells.resize(batch_.groups[place.group].count, Progress::waiting);
  state.cells[place.index] = progress;
  while (state.done_count < std::ssize(state.cells) &&
         state.cells[state.done_count] == Progress::done) {
    ++state.done_count;
  }
}

void Overlay::set_done(int group, int count) {
  states_[group].done_count = count;
  states_[group].cells.clear();
}

}  // namespace filldown::engine
