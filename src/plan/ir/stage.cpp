#include "plan/ir/stage.hpp"

#include <algorithm>

namespace filldown::plan {

std::vector<int> last_uses(const Stage& stage) {
  const int count = static_cast<int>(stage.steps.size());
  std::vector<int> last_use(count);
  for (int i = 0; i < count; ++i) {
    const Step& step = stage.steps[i];
    last_use[i] = i;
    for (const int operand : step.operands) last_use[operand] = i;
    if (step.kind != StepKind::repeat) continue;
    const int body = step.slot + static_cast<int>(step.operands.size());
    std::fill(&last_use[step.slot], &last_use[body], i);
    for (int inner = body; inner < i; ++inner) {
      for (const int operand : stage.steps[inner].operands) {
        if (operand < body) last_use[operand] = i;
      }
    }
  }
  return last_use;
}

std::uint64_t next_stage_identity() {
  static std::atomic<std::uint64_t> count = 0;
  return ++count;
}

}  // namespace filldown::plan
