#pragma once

#include <array>
#include <vector>

#include "cpu/interpreter.hpp"
#include "cpu/text_memo.hpp"
#include "text/text_space.hpp"

namespace filldown::cpu {

// What only pays in a long run.
struct Tactics {
  std::span<const TextMemo> memos = {};
  // Whether the outputs go past the caches, which spares reading the memory that they replace.
  bool streams = false;
};

// One thread's registers for a run of a program.
//
// Each register knows which tags its block holds. So a block of plain numbers touches no tags, and
// takes a function's narrow body, even in a column that has errors or text elsewhere.
class Machine {
 public:
  Machine(const Program& program, const plan::StageArguments& arguments, const Context& context,
          const Tactics& tactics = {});

  void run(int first_row, int rows);
  const std::optional<Area>& needed() const { return needed_; }

 private:
  struct Register {
    functions::Lane lane;
    // May name more tags than there are, never fewer.
    TagSet tags = TagSet::none;
    // Whether the memory stays as it is until the block ends.
    bool is_stable = true;
  };

  // A memo, and the rows of the block in hand as its entries.
  struct Recall {
    const TextMemo* memo;
    bool is_usable = false;
    std::array<int, block_rows> entries = {};
  };

  // The cells of a range, row after row of the block in each column.
  struct Table {
    std::vector<double> numbers;
    std::vector<Tag> tags;
    std::vector<kernel::Column> columns;
    functions::Window window = {};
  };

  void run_block();
  void prepare_recall(int column);
  bool recall(int step);
  void prefetch_share();
  Room buffer(int index) const;
  Room room_for(int step) const;
  const Value& constant(int step) const;
  Register broadcast(Room out, Value value) const;
  // The value of a step. A thin constant gets the spare buffer of that index.
  const Register& operand(int step, int index) {
    if (program_.placements[step].is_thin) {
      registers_[step] = broadcast(buffer(index), constant(step));
      registers_[step].is_stable = false;
    }
    return registers_[step];
  }
  Register load(const plan::Step& step) const;
  Register window(const plan::Step& step);
  // False if an operand holds an error.
  bool call_simply(int step, const Program::Placement& placement);
  Register call(int step);
  Register select(int step);
  Register general(int step);
  Register forward(const Register& value, Room out) const;
  Register with_tags(Room out) const;
  void store(const Register& value, const plan::OutputArgument& output);

  // machine_models.cpp
  Gathered gathered(int step) const;
  Register table(int step);
  Register delegated(int step);
  Register start_carrying(int step);
  // Whether any row takes another round.
  bool repeat(int step);

  const Program& program_;
  const std::vector<plan::Step>& steps_;
  const Sweeps& sweeps_;
  const plan::StageArguments& arguments_;
  const Context& context_;
  bool streams_;
  std::vector<Recall> recalls_;
  // By step, if there are any memos.
  std::vector<std::uint8_t> is_covered_;
  TextScope texts_;
  // Rows in a buffer.
  int capacity_;
  std::shared_ptr<double[]> memory_;
  std::vector<Register> registers_;
  std::vector<functions::Window> windows_;
  std::vector<functions::Lane> lanes_;
  std::vector<Table> tables_;
  std::unique_ptr<Delegate> delegate_;
  // Of the cycle in hand: how many it has had, and 1 for each row that has not settled.
  int rounds_ = 0;
  std::array<double, block_rows> active_;
  // The block in hand.
  int first_ = 0;
  int rows_ = 0;
  // The first row that has not been prefetched.
  int prefetched_ = 0;
  std::optional<Area> needed_;
};

}  // namespace filldown::cpu
