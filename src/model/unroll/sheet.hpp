// The cells of a model while it is unrolled: each is a step, or has none yet.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "model/slice.hpp"
#include "model/unroll/steps.hpp"

namespace filldown::model {

// Cells of the sheet, as a body sees them.
struct Place {
  Area area;
  bool is_turned = false;

  Area seen() const { return is_turned ? order::turned(area) : area; }
  Cell at(int row, int column) const {
    return {area.sheet, area.row + (is_turned ? column : row),
            area.column + (is_turned ? row : column)};
  }
  std::array<int, 6> key() const {
    return {area.sheet, area.row, area.column, area.rows, area.columns, is_turned ? 1 : 0};
  }
};

// Whether some cells are really read by every scenario that takes the branch in hand, as opposed to
// lying in a range that may be read in part. Only that makes a cycle.
enum class Reading : bool { perhaps, surely };

// One side of a choice, within the branch `outer`.
struct Branch {
  static constexpr int none = -1;

  int outer;
  StepId condition;
  bool holds;
};

struct Need {
  int vertex;
  Reading reading;
  int branch;
};

class Sheet {
 public:
  // Borrows the first two. There is a type for each input.
  Sheet(const Slice& its_slice, Steps& its_steps, std::span<const TagSet> input_types);

  // `pending`, with a need, if the cell has no step yet.
  StepId read(Cell cell, Reading reading);
  // A window if no cell varies, or else a table.
  StepId range(const Place& place, Reading reading);
  HeldRange hold(const Place& place) const;
  // The steps of those cells of some areas that may vary, which go to `cells` in reading order.
  // Empty if one is pending.
  std::optional<std::vector<StepId>> read_varying(std::span<const Area> areas, Reading reading,
                                                  std::vector<Cell>& cells);
  // Of an index of ranges that do not vary.
  StepId flat(const index::Order& order, const std::vector<StepId>& windows, int part);

  // With a step for each cell that it fills.
  void set(int vertex, StepId value, std::vector<StepId> elements = {});
  StepId value(int vertex) const { return values_[vertex]; }
  // Whether the model has taken all the time and memory that it may.
  bool is_exhausted() const;

  const Slice& slice;
  Steps& steps;
  std::vector<Need> needs;
  std::vector<Branch> branches;
  int branch = Branch::none;
  // While it is set, cells change, and nothing may be remembered of them.
  bool is_iterating = false;
  // The totals of the first rows of a range, by what is totalled and where the range starts.
  std::map<std::pair<const void*, std::array<int, 6>>, std::vector<StepId>> prefixes;

 private:
  std::vector<StepId> inputs_;
  std::vector<StepId> values_;
  std::map<int, std::vector<StepId>> elements_;
  std::map<std::array<int, 6>, StepId> ranges_;
  std::map<std::tuple<const void*, index::AnySettings, std::vector<StepId>>, std::vector<StepId>>
      indexes_;
  std::int64_t cells_read_ = 0;
};

}  // namespace filldown::model
