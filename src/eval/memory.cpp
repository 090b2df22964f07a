#include "eval/memory.hpp"

#include <algorithm>

namespace filldown::eval {

int end_of_column(const Cells& cells, Cell from) {
  for (Chunk chunk; (chunk = cells.chunk(from)).first_row + chunk.rows > from.row;) {
    from.row = chunk.first_row + chunk.rows;
  }
  return from.row;
}

std::uint64_t Memory::start_cell(const functions::Context& context) {
  if (dialect_ != context.dialect() || limits_ != context.limits) {
    forget();
    dialect_ = context.dialect();
    limits_ = context.limits;
  }
  return ++cells_;
}

Memory::Entry& Memory::entry(Version name) {
  if (bytes_ > capacity_) forget();
  const auto [place, is_new] = entries_.try_emplace(name);
  if (is_new) grow(sizeof(*place) + 3 * sizeof(void*));
  return place->second;
}

bool Memory::may_keep_text(std::size_t bytes) {
  if (text_bytes_ + bytes > capacity_ / 4) return false;
  text_bytes_ += bytes;
  return true;
}

int Memory::used_rows(const Cells& cells, const Area& area) {
  const auto [place, is_new] = ends_.try_emplace({area.sheet, area.column, area.columns});
  const int right =
      is_new ? std::min(area.column + area.columns, cells.used_columns(area.sheet)) : 0;
  int& end = place->second;
  for (int column = area.column; column < right; ++column) {
    end = end_of_column(cells, {area.sheet, end, column});
  }
  return std::clamp(end - area.row, 0, area.rows);
}

void Memory::forget() {
  entries_ = {};
  bytes_ = 0;
}

Memory& Memories::Lease::operator*() {
  if (memory_) return *memory_;
  Memories& all = *owner_;
  std::unique_lock lock(all.mutex_);
  all.returned_.wait(lock, [&] {
    return !all.idle_.empty() || (all.count_ + 1) * all.heaviest_ <= all.capacity_;
  });
  if (all.idle_.empty()) {
    // So that giving one back cannot fail.
    all.idle_.reserve(all.count_ + 1);
    all.idle_.push_back(std::make_unique<Memory>(all.capacity_));
    ++all.count_;
  }
  memory_ = std::move(all.idle_.back());
  all.idle_.pop_back();
  return *memory_;
}

Memories::Lease::~Lease() {
  if (!memory_) return;
  const std::scoped_lock lock(owner_->mutex_);
  owner_->heaviest_ = std::max(owner_->heaviest_, memory_->bytes_);
  owner_->idle_.push_back(std::move(memory_));
  owner_->returned_.notify_one();
}

void Memories::forget(const Area& area) {
  const auto meets = [&](const auto& known) {
    const auto [sheet, left, columns] = known.first;
    return sheet == area.sheet && left < area.column + area.columns && area.column < left + columns;
  };
  for (const std::unique_ptr<Memory>& memory : idle_) {
    if (std::erase_if(memory->ends_, meets) > 0) memory->forget();
  }
}

}  // namespace filldown::eval
