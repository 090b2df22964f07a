#pragma once

#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "filldown/engine.hpp"

namespace filldown::engine {

// The parallel arrays of a batch.
struct Batch {
  std::span<const Group> groups;
  std::span<Results> results;
  std::span<Outcome> outcomes;

  int size() const { return static_cast<int>(groups.size()); }
};

// The host's cells with a batch's results laid over them, and which of those are calculated.
// Changed only between the steps of a batch, by its own thread.
class Overlay final : public Cells {
 public:
  enum class Progress : std::uint8_t { waiting, started, done };

  struct Place {
    int group;
    int index;
  };

  Overlay(const Cells& host, const Batch& batch);

  Chunk chunk(Cell cell) const override;
  std::int32_t used_columns(std::int32_t sheet) const override;
  const TextTable* texts() const override { return host_.texts(); }
  const Resolver* resolver() const override { return host_.resolver(); }
  bool is_calculated(const Area& area) const override;

  // A group that shares a cell with another.
  std::optional<int> find_overlap() const;
  // Appends the groups that meet an area.
  void groups_in(const Area& area, std::vector<int>& found) const;
  // A cell of the batch in the area that is not done.
  std::optional<Place> first_pending(const Area& area) const;

  Progress progress(Place place) const;
  void set_progress(Place place, Progress progress);
  // The group's first `count` cells are done.
  void set_done(int group, int count);
  // Lets later groups treat a finished one's results as unchanged data.
  void set_version(int group, Version version) { states_[group].version = version; }

 private:
  struct GroupState {
    int done_count = 0;
    // Of each cell; empty unless the group is calculated out of order.
    std::vector<Progress> cells;
    Version version;
  };

  // Groups of one direction, in order of sheet, line and position.
  struct Entry {
    int sheet;
    int line;
    int end;
    int group;

    auto operator<=>(const Entry&) const = default;
  };

  // The first group in the column that ends below the cell, as a chunk.
  Chunk own_chunk(Cell cell) const;
  // The same among the groups that run across; null if there is none.
  const Entry* first_across(Cell cell) const;

  const Cells& host_;
  Batch batch_;
  std::vector<Entry> down_;
  std::vector<Entry> across_;
  // The same, by their sheet, first column and end. A table of many rows is then one search.
  std::map<std::tuple<int, int, int>, std::vector<Entry>> across_by_columns_;
  std::vector<GroupState> states_;
  int used_columns_ = 0;
};

}  // namespace filldown::engine
