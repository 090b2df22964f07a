// How a body is called on the CPU: which operands it gets, and how errors pass through it.
#pragma once

#include <algorithm>
#include <span>

#include "functions/registry.hpp"

namespace filldown::functions {

inline Value as_value(kernel::Value x) { return {x.number, static_cast<Tag>(x.tag)}; }

// Calls `given(parameter, index)` for each argument of a call, `absent(parameter)` for each that
// is left out and takes its fallback, and `supplied(kind)` for each operand that is no argument.
template <class IsEmpty, class Given, class Absent, class Supplied>
void bind_arguments(const Function& function, int count, IsEmpty is_empty, Given given,
                    Absent absent, Supplied supplied) {
  const int declared = declared_arguments(function);
  for (int i = 0; i < std::max(count, declared - function.repeated); ++i) {
    const Parameter& parameter = parameter_at(function, i);
    if (i >= count || (parameter.empty_is_absent && is_empty(i))) {
      absent(parameter);
    } else {
      given(parameter, i);
    }
  }
  for (int i = declared; i < function.parameter_count; ++i) supplied(function.parameters[i].kind);
}

// Call a loop through this, for that of a user function needs its row.
inline bool run_loop(const Function& function, const Block& block) {
  if (function.user == nullptr) return function.loop(block);
  Block with_row = block;
  with_row.user = function.user;
  return function.loop(with_row);
}

// Runs a body over a block. A row gets the error of its leftmost operand that passes one, or else
// the body's own. False if every row has the `plain_tag`, and the tags were left unwritten.
//
// `loops` has `may_fail(operand)`, and `decode(block, plain)` and `pass(lane, block)` as in
// cpu/vector/sweeps.hpp.
template <class Loops>
[[gnu::always_inline]] inline bool call_block(const Function& function, const Block& block,
                                              const Loops& loops) {
  const bool failed = run_loop(function, block);
  bool has_tags = failed || function.returns == Returns::value;
  if (failed) loops.decode(block, plain_tag(function));
  // From the right, so that the leftmost error is written last.
  for (int i = block.operand_count - 1; i >= 0; --i) {
    if (!loops.may_fail(i) || !passes_error(function, i)) continue;
    if (!has_tags) std::fill_n(block.tags, block.rows, plain_tag(function));
    has_tags = true;
    loops.pass(block.operands[i], block);
  }
  return has_tags;
}

// The same with plain loops. It always writes the tags.
void call_block(const Function& function, const Block& block);

// The same for one row.
Value call_body(const Function& function, kernel::Env env, std::span<const Lane> operands);

}  // namespace filldown::functions
