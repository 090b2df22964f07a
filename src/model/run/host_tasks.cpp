#include "model/run/host_tasks.hpp"

#include <algorithm>

#include "engine/api/formula.hpp"
#include "engine/batch/execution.hpp"
#include "engine/batch/overlay.hpp"
#include "eval/evaluator.hpp"

namespace filldown::model {

void HostTasks::run(const plan::Step& step, std::span<const cpu::Gathered> operands,
                    TextScope& texts, int first_row, int rows, cpu::Room out) {
  task_ = &lanes_.tasks[step.slot];
  const auto size =
      static_cast<std::size_t>(geometry::cell_count(geometry::filled_area(task_->cell)));
  const auto element = static_cast<std::size_t>(step.literal.number);
  std::vector<Value>& values = arrays_[size > 1 ? step.slot : -1];
  if (element == 0) values.clear();
  Recalculation recalculation = recalculation_;
  for (int row = 0; row < rows; ++row) {
    if (element == 0) {
      int& misfit = misfits_[first_row + row];
      for (std::size_t i = 0; i < operands.size(); ++i) {
        // A plan has a scope of its own.
        set(task_->operands[i],
            task_->is_planned ? texts.keep(operands[i][row]) : operands[i][row]);
      }
      recalculation.number = recalculation_.number + first_row + row;
      if (misfit == 0 && !calculate(recalculation, texts, values)) misfit = step.slot + 1;
      values.resize((row + 1) * size, Value::of_number(0));
    }
    out.numbers[row] = values[row * size + element].number;
    out.tags[row] = values[row * size + element].tag;
  }
}

bool HostTasks::calculate(const Recalculation& recalculation, TextScope& texts,
                          std::vector<Value>& values) {
  Engine::State& engine = slice_.request().engine;
  const Group& cell = task_->cell;
  const Area filled = geometry::filled_area(cell);
  const std::int64_t size = geometry::cell_count(filled);
  bool is_fit = true;
  ArrayResult array;
  Value value;
  std::optional<engine::Ending> ending;
  if (task_->is_planned) {
    engine::Call call = {engine, *this, texts.space(), recalculation};
    ending = run_plan(call, cell, value);
    if (ending && !ending->is_done()) return false;
  }
  if (!ending) {
    eval::Evaluator evaluator(engine::compiled(cell).ast, *this, texts, engine.buffers,
                              recalculation);
    const auto wanted = [&](const Area& area) {
      if (!cell.fill.spills) return size > 1 ? eval::Want::all : eval::Want::first_value;
      return area == filled ? eval::Want::all : eval::Want::size_as_blocked;
    };
    value = evaluator.result(cell.first, array, std::cref(wanted));
    if (evaluator.needed()) is_fit = false;
    if (array.is_blocked) {
      is_fit = is_fit &&
               slice_.blocks({filled.sheet, filled.row, filled.column, array.rows, array.columns});
      array = {};
    }
  }

  if (array.rows == 0) {
    is_fit = is_fit && (size == 1 || !cell.fill.spills);
    values.insert(values.end(), size, value);
  } else if (is_fit) {
    const std::vector<Value> all = engine::stretched(array, cell.fill);
    values.insert(values.end(), all.begin(), all.end());
  }
  eval::release(array, texts.space().budget());
  return is_fit;
}

bool HostTasks::is_calculated(const Area& area) const {
  if (!Patch::is_calculated(area)) return false;
  std::vector<Cell> cells;
  slice_.list(area, cells);
  return std::ranges::includes(task_->readable, cells, geometry::ReadingOrder());
}

}  // namespace filldown::model
