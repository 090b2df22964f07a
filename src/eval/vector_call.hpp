// Running a body once, or over arrays a block at a time.
#pragma once

#include <span>

#include "eval/cell_state.hpp"

namespace filldown::eval {

// One operand of a body: a range, an array to map the body over, or else a value.
struct Input {
  Value value;
  const Array* array = nullptr;
  const functions::Window* window = nullptr;
};

// A function whose operands are the results of its parts, with those found in the registry.
class Body {
 public:
  Body(const Function& function, const functions::Registry& registry);

  // The function that gets the inputs.
  const Function& receiver() const { return part_count_ > 0 ? *parts_[0] : *function_; }

  // A value, or an array if an input is one.
  Operand run(const functions::Context& context, std::span<const Input> inputs) const;

 private:
  Value run_once(kernel::Env env, std::span<const Input> inputs) const;
  Operand run_mapped(const functions::Context& context, std::span<const Input> inputs,
                     const functions::Extent& extent) const;
  void run_block(functions::Block block) const;

  const Function* function_;
  std::array<const Function*, functions::max_parts> parts_ = {};
  int part_count_ = 0;
};

// A helper of one operand, such as a coercion, on a value or on each element of an array.
Operand convert(const functions::Context& context, const Function& helper, const Operand& values);

}  // namespace filldown::eval
