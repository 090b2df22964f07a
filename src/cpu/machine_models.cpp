// The part of Machine for the steps that only models have.

#include <algorithm>
#include <cmath>

#include "cpu/machine.hpp"

namespace filldown::cpu {

Gathered Machine::gathered(int step) const {
  if (!program_.placements[step].is_thin) return {registers_[step].lane};
  return {{&constant(step).number, &constant(step).tag}, true};
}

// Each row's cells follow those of the row before, so a window slides over them by its own height.
Machine::Register Machine::table(int step) {
  const std::vector<int>& cells = steps_[step].operands;
  const int height = steps_[step].slot;
  const int width = static_cast<int>(cells.size()) / height;
  const int length = height * rows_;
  Table& table = tables_[program_.placements[step].buffer];
  table.numbers.resize(std::max(table.numbers.size(), cells.size() * rows_));
  table.tags.resize(table.numbers.size());
  table.columns.clear();
  for (std::ptrdiff_t column = 0; column < width; ++column) {
    double* const numbers = table.numbers.data() + column * length;
    Tag* const tags = table.tags.data() + column * length;
    const std::span<const int> own = std::span(cells).subspan(column * height, height);
    const bool is_plain = std::ranges::all_of(own, [&](int cell) {
      return program_.placements[cell].is_thin ? constant(cell).tag == Tag::number
                                               : registers_[cell].tags == TagSet::number;
    });
    for (std::ptrdiff_t at = 0; at < height; ++at) {
      const auto [lane, is_uniform] = gathered(own[at]);
      const std::ptrdiff_t pace = is_uniform ? 0 : 1;
      for (std::ptrdiff_t row = 0; row < rows_; ++row) {
        numbers[row * height + at] = lane.numbers[row * pace];
      }
      for (std::ptrdiff_t row = 0; row < rows_ && !is_plain; ++row) {
        tags[row * height + at] = lane.tags[row * pace];
      }
    }
    table.columns.push_back({numbers, is_plain ? nullptr : tags, length});
  }
  const kernel::Range whole = {{table.columns.data()}, 0, 0, length, width, length, width};
  table.window = {whole, 0, height, height, height};
  return {{.window = &table.window}};
}

Machine::Register Machine::delegated(int step) {
  if (!delegate_) delegate_ = context_.make_delegate();
  std::vector<Gathered> operands;
  for (const int earlier : steps_[step].operands) operands.push_back(gathered(earlier));
  const Room out = room_for(step);
  delegate_->run(steps_[step], operands, texts_, first_, rows_, out);
  return with_tags(out);
}

// The tags of a carried step are always written out.
Machine::Register Machine::start_carrying(int step) {
  rounds_ = 0;
  Register first = operand(steps_[step].operands[0], 0);
  first.is_stable = false;
  return forward(first, room_for(step));
}

bool Machine::repeat(int step) {
  const plan::Step& loop = steps_[step];
  const double max_change = program_.stage->max_change;
  if (rounds_ == 0) sweeps_.fill(1, active_.data(), rows_);
  const Room moved = room_for(step);
  registers_[step] = broadcast(moved, Value::of_number(0));
  registers_[step].is_stable = false;

  for (int cell = loop.slot; const int earlier : loop.operands) {
    const Register& next = operand(earlier, 0);
    const Room carried = room_for(cell);
    if ((next.tags | registers_[cell].tags) == TagSet::number) {
      sweeps_.carry(next.lane.numbers, carried.numbers, active_.data(), moved.numbers, max_change,
                    rows_);
    } else if (rounds_ == 0 && !overlaps(next.tags, registers_[cell].tags)) {
      // As from a blank start.
      sweeps_.fill(1, moved.numbers, rows_);
      registers_[cell] = forward({next.lane, next.tags, false}, carried);
    } else {
      for (int row = 0; row < rows_; ++row) {
        if (active_[row] == 0) continue;
        const Value before = {carried.numbers[row], carried.tags[row]};
        const Value after = {next.lane.numbers[row], next.lane.tags[row]};
        const bool is_near =
            after.tag == Tag::number && std::abs(after.number - before.number) < max_change;
        if (after.tag != before.tag || after.tag == Tag::text || (after != before && !is_near)) {
          moved.numbers[row] = 1;
        }
        carried.numbers[row] = after.number;
        carried.tags[row] = after.tag;
      }
      registers_[cell] = with_tags(carried);
    }
    ++cell;
  }
  std::copy_n(moved.numbers, rows_, active_.begin());
  return ++rounds_ < program_.stage->max_steps &&
         std::find(moved.numbers, moved.numbers + rows_, 1.0) != moved.numbers + rows_;
}

}  // namespace filldown::cpu
