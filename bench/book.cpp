#include "bench/book.hpp"

#include <algorithm>
#include <cmath>

namespace filldown::bench {

void Book::put(Cell first, const std::vector<Value>& values) {
  const std::int32_t end = first.row + static_cast<std::int32_t>(values.size());
  Column& column = columns_[{first.sheet, first.column}];
  Run& run = column.runs_by_end[end];
  run.identity = ++last_identity_;
  const bool tagged =
      std::any_of(values.begin(), values.end(), [](Value v) { return v.tag != Tag::number; });
  run.numbers.reserve(values.size());
  for (const Value value : values) {
    run.numbers.push_back(value.number);
    if (tagged) run.tags.push_back(value.tag);
    if (value.tag == Tag::number) column.largest = std::max(column.largest, std::abs(value.number));
  }
  bytes_ += run.numbers.size() * sizeof(double) + run.tags.size();
  used_rows_ = std::max(used_rows_, end);
  used_columns_ = std::max(used_columns_, first.column + 1);
}

Value Book::intern(std::string_view text) {
  const auto [entry, is_new] = text_ids_.try_emplace(std::string(text), texts_.size());
  if (is_new) texts_.emplace_back(text);
  return Value::of_text(entry->second);
}

double Book::largest_in_columns(const Area& area) const {
  double largest = 0;
  const auto end = columns_.lower_bound({area.sheet, area.column + area.columns});
  for (auto at = columns_.lower_bound({area.sheet, area.column}); at != end; ++at) {
    largest = std::max(largest, at->second.largest);
  }
  return largest;
}

Chunk Book::chunk(Cell cell) const {
  const auto column = columns_.find({cell.sheet, cell.column});
  if (column == columns_.end()) return {};
  const auto found = column->second.runs_by_end.upper_bound(cell.row);
  if (found == column->second.runs_by_end.end()) return {};
  const auto& [end, run] = *found;
  const auto rows = static_cast<std::int32_t>(run.numbers.size());
  return {.first_row = end - rows,
          .rows = rows,
          .numbers = run.numbers.data(),
          .tags = run.tags.empty() ? nullptr : run.tags.data(),
          .version = {versioned_ ? run.identity : 0}};
}

const TextTable* Book::texts() const {
  if (texts_.empty()) return nullptr;
  return this;
}

}  // namespace filldown::bench
