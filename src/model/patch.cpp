#include "model/patch.hpp"

#include <algorithm>
#include <atomic>

#include "base/columns.hpp"
#include "base/version_digest.hpp"

namespace filldown::model {

Version new_version() {
  static std::atomic<std::uint64_t> count = 0;
  constexpr std::uint64_t of_models = 0x6d6f'6465'6c73;
  return VersionDigest().add(of_models).add(++count).version();
}

void Patch::set(Cell cell, Value value) {
  Column& column = columns_[key_of(cell)];
  if (cell.row < column.first || cell.row >= column.end()) extend(column, cell);
  column.numbers[cell.row - column.first] = value.number;
  column.tags[cell.row - column.first] = value.tag;
}

void Patch::extend(Column& column, Cell cell) {
  used_columns_ = std::max(used_columns_, cell.column + 1);
  if (column.tags.empty()) column.first = cell.row;
  const bool is_above = cell.row < column.first;
  const int first = is_above ? cell.row : column.end();
  const int count = is_above ? column.first - cell.row : cell.row + 1 - first;
  column.first = std::min(column.first, cell.row);
  const int at = first - column.first;
  column.numbers.insert(column.numbers.begin() + at, count, 0);
  column.tags.insert(column.tags.begin() + at, count, Tag::blank);
  for (int i = 0; i < count; ++i) {
    const Value value = read_cell(base_, {cell.sheet, first + i, cell.column});
    column.numbers[at + i] = value.number;
    column.tags[at + i] = value.tag;
  }
}

Chunk Patch::chunk(Cell cell) const {
  const auto found = columns_.find(key_of(cell));
  if (found == columns_.end()) return base_.chunk(cell);
  const Column& own = found->second;
  if (cell.row < own.first || cell.row >= own.end()) {
    const bool is_above = cell.row < own.first;
    const Chunk other = base_.chunk(cell);
    const Chunk part =
        is_above ? clipped(other, 0, own.first) : clipped(other, own.end(), INT32_MAX);
    if (part.rows > 0 || !is_above) return part;
  }
  return {own.first, own.end() - own.first, own.numbers.data(), own.tags.data()};
}

Value Patch::lone_value(Cell cell) const {
  if (const auto found = columns_.find(key_of(cell)); found != columns_.end()) {
    const Column& own = found->second;
    const int at = cell.row - own.first;
    if (at >= 0 && cell.row < own.end()) return {own.numbers[at], own.tags[at]};
  }
  return base_.lone_value(cell);
}

std::int32_t Patch::used_columns(std::int32_t sheet) const {
  return std::max(used_columns_, base_.used_columns(sheet));
}

}  // namespace filldown::model
