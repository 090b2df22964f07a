#pragma once

#include <map>
#include <shared_mutex>
#include <span>
#include <vector>

#include "engine/batch/spills.hpp"
#include "eval/memory.hpp"
#include "order/cell_walk.hpp"

namespace filldown::engine {

// The parallel arrays of a batch.
struct Batch {
  std::span<const Group> groups;
  std::span<Results> results;
  std::span<Outcome> outcomes;

  int size() const { return static_cast<int>(groups.size()); }
};

// As in Excel, a single row or column repeats, and a cell beyond the array is #N/A.
std::vector<Value> stretched(const ArrayResult& array, const Fill& fill);

// The host's cells with a batch's results laid over them, and which of those are calculated. While
// groups run side by side, only `done` changes, each element on the thread of its group.
class Overlay final : public Cells {
 public:
  // Borrows all five.
  Overlay(const Cells& host, const Batch& batch, const order::Graph& graph, Budget& budget,
          eval::Memories& memories);

  Chunk chunk(Cell cell) const override;
  Chunk row_chunk(Cell cell) const override;
  Value lone_value(Cell cell) const override;
  std::int32_t used_columns(std::int32_t sheet) const override;
  const TextTable* texts() const override { return host_.texts(); }
  const Resolver* resolver() const override { return spills_.resolver(); }
  bool is_calculated(const Area& area) const override;

  // Appends the groups that have cells in the area which are not done.
  void pending_groups(const Area& area, std::vector<int>& found) const;

  // Whether a group's results are the very memory that the host lends for those cells.
  bool is_in_place(int group) const { return is_in_place_[group]; }
  // Makes a group's cells from `first` on hold the host's values.
  void start_from_host(int group, int first);
  // Lets later groups treat a finished one's results as unchanged data.
  void set_version(int group, Version version) { pieces_[group].version = version; }

  // Lays an array's values, or a lone value, over the cells that the result of a cell fills. A
  // fixed array is first stretched to them. One that cannot spill is marked, and its cell gets
  // #SPILL!. `array` has no rows if the result is a lone value, and then may get some.
  void place(order::Place place, ArrayResult& array);
  // Once it is false, it stays so until the array is placed.
  bool may_spill(order::Place place, const Area& wanted) const;

  // For each group, how many of its first cells are calculated.
  std::vector<int> done;
  // If set, it knows which cells of its groups are calculated. Unless `asks_about_others`, those
  // groups read nothing else that may not be.
  const order::CellWalk* walk = nullptr;
  bool asks_about_others = true;

 private:
  // Cells in memory, line after line.
  struct Piece {
    Area area;
    double* numbers = nullptr;
    Tag* tags = nullptr;
    Version version = {};

    std::size_t offset_of(Cell cell) const {
      return static_cast<std::size_t>(cell.column - area.column) * area.rows +
             (cell.row - area.row);
    }
  };
  // The cells that a cell's result fills beside its own. They are blank where they were left.
  struct Region {
    Area area;
    std::vector<int> pieces = {};
    std::vector<double> numbers = {};
    std::vector<Tag> tags = {};
  };

  Chunk chunk_of(const Piece& piece, Direction direction, Cell cell) const;
  // The first piece that holds a cell or one after it in a direction, or an empty chunk.
  Chunk own_chunk(Direction direction, Cell cell) const;
  // The pieces that cross a line of one direction, each with the position at which it does.
  std::span<const std::pair<int, int>> crossings(Direction direction, Cell cell) const;
  Area filled_now(order::Place place) const;
  void lay(order::Place place, const Area& area, std::span<const Value> values);

  const Cells& host_;
  Batch batch_;
  const order::Graph& graph_;
  Budget& budget_;
  eval::Memories& memories_;
  std::vector<bool> is_in_place_;
  int used_columns_ = 0;
  // First one for each group.
  std::vector<Piece> pieces_;
  order::AreaIndex index_;
  std::map<Cell, Region, geometry::ReadingOrder> regions_;
  Spills spills_{host_.resolver()};

  mutable std::shared_mutex crossings_mutex_;
  mutable std::map<std::tuple<Direction, int, int>, std::vector<std::pair<int, int>>> crossings_;
};

}  // namespace filldown::engine
