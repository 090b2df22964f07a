// Lookups and criteria over ranges that are not all calculated. They ask only for the cells that
// they really read, so a formula may stand in a range that it searches or sums.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "eval/cell_state.hpp"

namespace filldown::eval {

// What the cells of one walk share, so that each costs little however long the ranges are. It keeps
// only what it has made of calculated cells. For one thread.
class PartialReads {
 public:
  PartialReads();
  ~PartialReads();

  // Before each cell. Unless `is_final`, cells that count as calculated may change again.
  void start(bool is_final) {
    also_needed.clear();
    is_final_ = is_final;
  }
  bool is_final() const { return is_final_; }

  // After `Evaluator::needed`: more cells that the formula is sure to read.
  std::vector<Area> also_needed;

  struct Memory;
  Memory& memory() { return *memory_; }

 private:
  bool is_final_ = true;
  std::unique_ptr<Memory> memory_;
};

struct Site;

// Whether a call has a range that grows or slides along its length.
bool has_moving_range(const syntax::Ast& ast, NodeId call);

// Empty if the call reads its ranges whole.
std::optional<Operand> call_reading_partly(const Site& site, const Function& function,
                                           std::span<Operand> arguments);

}  // namespace filldown::eval
