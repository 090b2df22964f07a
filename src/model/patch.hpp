// Somebody else's cells, texts and spills, with some of our own on top.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/batch/spills.hpp"
#include "filldown/cells.hpp"

namespace filldown::model {

// Names memory that belongs to a model. No two calls give the same.
Version new_version();

// The other table's texts keep their ids. It is borrowed, and may be null.
class MoreTexts final : public TextTable {
 public:
  explicit MoreTexts(const TextTable* base)
      : base_(base), base_size_(base != nullptr ? base->size() : 0) {}

  Value add(std::string_view text) {
    added_.emplace_back(text);
    return Value::of_text(size() - 1);
  }

  std::uint32_t size() const override {
    return base_size_ + static_cast<std::uint32_t>(added_.size());
  }
  std::string_view text(std::uint32_t id) const override {
    return id < base_size_ ? base_->text(id) : added_[id - base_size_];
  }
  Version version() const override { return version_; }

 private:
  const TextTable* base_;
  std::uint32_t base_size_;
  std::deque<std::string> added_;
  Version version_ = new_version();
};

class Patch : public Cells {
 public:
  // Borrows `base`.
  explicit Patch(const Cells& base) : base_(base), texts_(base.texts()), spills_(base.resolver()) {}

  void set(Cell cell, Value value);
  void set_spill(const Area& area) { spills_.set(area); }
  MoreTexts& own_texts() { return texts_; }

  Chunk chunk(Cell cell) const override;
  Value lone_value(Cell cell) const override;
  std::int32_t used_columns(std::int32_t sheet) const override;
  const TextTable* texts() const override { return &texts_; }
  const Resolver* resolver() const override { return spills_.resolver(); }
  bool is_calculated(const Area& area) const override { return base_.is_calculated(area); }

 private:
  // From the first row that was set to the last.
  struct Column {
    int first = 0;
    std::vector<double> numbers;
    std::vector<Tag> tags;

    int end() const { return first + static_cast<int>(tags.size()); }
  };

  static std::int64_t key_of(Cell cell) { return std::int64_t{cell.sheet} << 32 | cell.column; }
  void extend(Column& column, Cell cell);

  const Cells& base_;
  MoreTexts texts_;
  engine::Spills spills_;
  std::unordered_map<std::int64_t, Column> columns_;
  int used_columns_ = 0;
};

}  // namespace filldown::model
