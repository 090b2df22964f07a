// Runs a stage that is a loop: see Stage::carries.
#pragma once

#include "cpu/interpreter.hpp"

namespace filldown::cpu {

void run_loop(const Program& program, const plan::StageArguments& arguments,
              const Context& context);

}  // namespace filldown::cpu
