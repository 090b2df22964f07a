// The cells of a model that have no form as steps. The engine calculates them a scenario at a time.
#pragma once

#include <map>
#include <vector>

#include "cpu/interpreter.hpp"
#include "model/lanes.hpp"

namespace filldown::model {

class HostTasks final : public cpu::Delegate, private Patch {
 public:
  // Borrows everything. `number` is that of the first row. In `misfits`, a row whose task reads
  // other cells, or fills other cells, than it does in the sample gets that task, counted from 1.
  HostTasks(const Slice& slice, const Lanes& lanes, const Recalculation& recalculation,
            std::span<int> misfits)
      : Patch(slice.sample()),
        slice_(slice),
        lanes_(lanes),
        recalculation_(recalculation),
        misfits_(misfits) {}

  void run(const plan::Step& step, std::span<const cpu::Gathered> operands, TextScope& texts,
           int first_row, int rows, cpu::Room out) override;

 private:
  bool is_calculated(const Area& area) const override;
  // Row by row, the cells that the task fills. False if the scenario does not fit.
  bool calculate(const Recalculation& recalculation, TextScope& texts, std::vector<Value>& values);

  const Slice& slice_;
  const Lanes& lanes_;
  const Recalculation& recalculation_;
  std::span<int> misfits_;
  const HostTask* task_ = nullptr;
  // For the block in hand, by task: the cells of each row in turn.
  std::map<int, std::vector<Value>> arrays_;
};

}  // namespace filldown::model
