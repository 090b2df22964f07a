// Calculating formulas in tests, and holding the back ends against each other.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "filldown/engine.hpp"
#include "support/sheet.hpp"

namespace filldown::test {

// One engine for all tests of a program, so that they share kernels.
Engine& shared_engine();

// The formula as written in `top`, filled over `count` cells. Throws if it does not compile.
Group group_of(std::string_view formula, std::string_view top, int count,
               const CompileOptions& options = {}, Direction direction = Direction::down);

// The results of a group.
struct Calculated {
  Outcome outcome;
  // Text values have the id 0; their text is in `texts`.
  std::vector<Value> values;
  std::vector<std::string> texts;
};

std::vector<Calculated> calculate(const std::vector<Group>& groups, const Cells& cells,
                                  const Recalculation& recalculation,
                                  Engine& engine = shared_engine());
Calculated calculate(const Group& group, const Cells& cells, Backend backend,
                     Engine& engine = shared_engine());

// Numbers have the same bits or, with a tolerance, differ by at most that times 1 + |expected|.
::testing::AssertionResult agree(const Calculated& expected, const Calculated& actual,
                                 double tolerance = 0);

struct Agreement {
  // Against the general evaluator only. The other comparisons are always exact.
  double tolerance = 0;
  // Where the final step must run when OpenCL is asked for; `automatic` if that is not known.
  Backend final_step = Backend::opencl;
};

// Holds the interpreter against the general evaluator, OpenCL against the interpreter, and a few
// spans of the group against the whole. The group must not read its own cells.
::testing::AssertionResult back_ends_agree(const Group& group, const Cells& cells,
                                           const Agreement& agreement = {});

}  // namespace filldown::test
