// The cells that may differ from one scenario to the next. All others are read from a sample.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/as_batch.hpp"
#include "order/area_index.hpp"

namespace filldown::model {

// Immutable once it is made. A *vertex* is one formula cell that may vary.
class Slice {
 public:
  // Calculates the sample, whose inputs are what the cells hold, or 0 for a blank or an error.
  // Borrows the request.
  explicit Slice(const Request& request);

  const Request& request() const { return request_; }
  // A cell that does not vary has there the value that it has in every scenario.
  const Cells& sample() const { return sample_.cells(); }
  std::span<const Value> sample_inputs() const { return inputs_; }
  std::span<const Outcome> outcomes() const { return sample_.outcomes(); }
  // What the sample shows to stand in the way of lanes.
  const std::vector<Obstacle>& obstacles() const { return obstacles_; }

  // One plan suits each of them.
  std::span<const Group> groups() const { return groups_; }
  int vertex_count() const { return first_vertices_.back(); }
  int first_vertex(int group) const { return first_vertices_[group]; }
  int group_of(int vertex) const;
  // As a group of its own.
  Group cell_of(int vertex) const;

  // An input, or else a vertex and which of the cells that it fills, row by row.
  struct Source {
    int input = -1;
    int vertex = -1;
    int element = 0;
  };
  std::optional<Source> find(Cell cell) const;
  bool meets(const Area& area) const { return index_.meets(area); }
  // Whether the sample has such a spill, and what blocks it there does so in every scenario.
  bool blocks(const Area& spill) const;
  // Appends those of an area.
  void list(const Area& area, std::vector<Cell>& cells) const;

 private:
  void add(const Group& group);
  void judge_sample(bool is_settled);
  bool is_always_blocked(const Area& wanted) const;

  const Request& request_;
  std::vector<Value> inputs_;
  AsBatch sample_;
  std::vector<Obstacle> obstacles_;
  std::map<Cell, Area, geometry::ReadingOrder> blocked_;
  std::vector<Group> groups_;
  std::vector<int> first_vertices_ = {0};
  // What the groups fill, and then the inputs.
  std::vector<Area> areas_;
  order::AreaIndex index_;
};

}  // namespace filldown::model
