#pragma once

#include <vector>

#include "base/text_space.hpp"
#include "cpu/interpreter.hpp"

namespace filldown::cpu {

// One thread's registers for a run of a program.
//
// Each register knows which tags its block holds. So a block of plain numbers touches no tags, and
// takes a function's narrow body, even in a column that has errors or text elsewhere.
class Machine {
 public:
  Machine(const Program& program, const plan::StageArguments& arguments, const Context& context);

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

  void run_block();
  void prefetch_share();
  Room room_for(int step) const;
  Register broadcast(int step, Value value);
  Register load(const plan::Step& step) const;
  Register window(const plan::Step& step);
  Register call(int step);
  Register select(int step);
  Register general(int step);
  Register forward(const Register& value, Room out) const;
  Register with_tags(Room out) const;
  void store(const Register& value, const plan::OutputArgument& output);

  const Program& program_;
  const std::vector<plan::Step>& steps_;
  const Sweeps& sweeps_;
  const plan::StageArguments& arguments_;
  const Context& context_;
  TextScope texts_;
  // Rows in a buffer.
  int capacity_;
  std::shared_ptr<double[]> memory_;
  std::vector<Register> registers_;
  std::vector<functions::Window> windows_;
  std::vector<functions::Lane> lanes_;
  // The block in hand.
  int first_ = 0;
  int rows_ = 0;
  // The first row that has not been prefetched.
  int prefetched_ = 0;
  std::optional<Area> needed_;
};

}  // namespace filldown::cpu
