// A round of a loop, on the bet that every input has its usual tag and that nothing fails. It then
// needs no tags, and spreads no element over a block.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "cpu/program.hpp"
#include "cpu/vector/number_sweeps.hpp"

namespace filldown::cpu {

// The memory of one value for a block of rows.
struct alignas(64) BlockValues {
  std::array<double, block_rows> numbers;
  std::array<Tag, block_rows> tags;
};

// For one thread.
class LoopBet {
 public:
  struct Input {
    Tag tag = Tag::number;
    // One for each row, unless it is single.
    double* numbers = nullptr;
    bool is_single = false;
    // Whether its numbers, and those of the other inputs that say so, are identical or far apart.
    bool is_clear = false;
  };

  // `inputs` are by step, and null where a step is calculated. Their memory is borrowed.
  LoopBet(const Program& program, std::span<const Input> inputs);

  // Updates the carried inputs, or else leaves them alone and gives false. Rows come in multiples
  // of `sweep_rows`.
  bool run(kernel::Env env, int rows);

 private:
  struct Register {
    double* numbers = nullptr;
    TagSet tags = TagSet::none;
    bool is_single = false;
    bool is_clear = false;
  };
  // A sweep, or else a body.
  struct Instruction {
    NumberSweep sweep = nullptr;
    std::array<const double*, 3> operands = {};
    double* out = nullptr;
    SweepKind kind = {};
    const functions::Function* function = nullptr;
    std::vector<functions::Lane> lanes = {};
    bool is_single = false;
  };

  std::optional<Register> add_call(const plan::Step& step, double* total);
  Register add_sweep(functions::Operation operation, const Register& left, const Register& right,
                     TagSet tags, const double* condition = nullptr, double* total = nullptr);
  void fuse_masked_sum();
  Register spread(const Register& value);
  double* room() { return memory_.emplace_back().numbers.data(); }

  const functions::Registry& registry_;
  std::deque<BlockValues> memory_;
  std::vector<Register> registers_;
  std::vector<Instruction> instructions_;
  // These cannot lose, and follow all the others.
  std::vector<Instruction> commits_;
  bool is_possible_ = true;
};

}  // namespace filldown::cpu
