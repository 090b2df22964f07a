#include "cpu/program.hpp"

#include <algorithm>

namespace filldown::cpu {
namespace {

using plan::StepKind;

constexpr std::size_t most_spread_constants = 24;
// A block shrinks to keep a thread's buffers within this, down to a size at which the interpreter's
// own work would count for most.
constexpr int most_block_cells = 1 << 22;
constexpr int least_block_rows = 64;

// Filled once, for all blocks.
bool is_fixed(const plan::Step& step) {
  return step.kind == StepKind::literal || step.kind == StepKind::uniform;
}

bool is_borrowed(const plan::Step& step) {
  return step.kind == StepKind::column || step.kind == StepKind::window ||
         step.kind == StepKind::flat;
}

bool is_simple_call(const plan::Step& step) {
  const functions::Function* function = step.function;
  return step.kind == StepKind::call && function->user == nullptr &&
         function->returns != functions::Returns::value &&
         function->identity_tags == TagSet::none && function->narrow_body == BodyId::none &&
         step.operands.size() <= std::tuple_size_v<decltype(Program::Placement::operands)>;
}

// Whether it reads constants as they are.
bool gathers(const plan::Step& step) {
  return step.kind == StepKind::table || step.kind == StepKind::delegated;
}

// All but the constants that are used most. Returns how many spare buffers a step may need.
int mark_thin_constants(const plan::Stage& stage, std::span<Program::Placement> placements) {
  std::vector<int> constants;
  for (int i = 0; i < std::ssize(stage.steps); ++i) {
    if (is_fixed(stage.steps[i])) constants.push_back(i);
  }
  if (constants.size() <= most_spread_constants) return 0;
  std::vector<int> uses(stage.steps.size());
  std::size_t spare = 1;
  for (const plan::Step& step : stage.steps) {
    if (gathers(step)) continue;
    for (const int operand : step.operands) ++uses[operand];
    spare = std::max(spare, step.operands.size());
  }
  std::ranges::nth_element(constants, constants.begin() + most_spread_constants, std::greater(),
                           [&](int step) { return uses[step]; });
  for (const int step : std::span(constants).subspan(most_spread_constants)) {
    placements[step].is_thin = true;
  }
  return static_cast<int>(spare);
}

// Hands out numbers, the latest to come back first, for it is the likeliest to be in the cache.
struct FreeList {
  int& count;
  std::vector<int> free = {};

  int take() {
    if (free.empty()) return count++;
    const int latest = free.back();
    free.pop_back();
    return latest;
  }
};

}  // namespace

const Sweeps& sweeps_for([[maybe_unused]] InstructionSet set) {
#if defined(FILLDOWN_HAS_AVX_SWEEPS)
  if (set == InstructionSet::avx512) return sweeps_avx512;
  if (set == InstructionSet::avx2) return sweeps_avx2;
#endif
  return sweeps_baseline;
}

Program::Program(const plan::Stage& steps, const functions::Registry& bodies)
    : stage(&steps),
      registry(&bodies),
      sweeps(&sweeps_for(bodies.instruction_set())),
      placements(steps.steps.size()),
      buffer_count(mark_thin_constants(steps, placements)) {
  for (int i = 0; const int output : steps.outputs) {
    const plan::Step& step = steps.steps[output];
    if (!is_fixed(step) && !is_borrowed(step)) placements[output].output = i;
    ++i;
  }

  std::vector<int> last_use = plan::last_uses(steps);
  for (const int output : steps.outputs) last_use[output] = -1;
  FreeList buffers = {buffer_count};
  FreeList tables = {table_count};
  const auto list_for = [&](int step) -> FreeList& {
    return steps.steps[step].kind == StepKind::table ? tables : buffers;
  };
  for (int i = 0; i < std::ssize(steps.steps); ++i) {
    const plan::Step& step = steps.steps[i];
    Placement& placement = placements[i];
    has_slow_rows |=
        (step.kind == StepKind::window && !steps.is_model) || step.kind == StepKind::general;
    delegates |= step.kind == StepKind::delegated;
    if (is_simple_call(step)) {
      placement.loop = step.function->loop;
      placement.plain = plain_tag(*step.function);
      placement.operand_count = static_cast<std::uint8_t>(step.operands.size());
      std::ranges::copy(step.operands, placement.operands.begin());
    }
    call_count += step.kind == StepKind::call ? 1 : 0;
    if (step.function != nullptr && step.function->narrow_body != BodyId::none) {
      placement.narrow = &bodies.body(step.function->narrow_body);
    }
    if (is_borrowed(step) || placement.is_thin) continue;
    placement.buffer = is_fixed(step) ? buffer_count++ : list_for(i).take();

    // Only now, so that no step writes over its own operand.
    const auto release = [&](int earlier) {
      if (last_use[earlier] != i || is_fixed(steps.steps[earlier])) return;
      last_use[earlier] = -1;
      const int buffer = placements[earlier].buffer;
      if (buffer >= 0) list_for(earlier).free.push_back(buffer);
    };
    for (int inner = step.kind == StepKind::repeat ? step.slot : i; inner <= i; ++inner) {
      release(inner);
      std::ranges::for_each(steps.steps[inner].operands, release);
    }
  }
  const auto in_scratch = buffer_count - std::ssize(steps.outputs);
  while (rows_of_block > least_block_rows && in_scratch * rows_of_block > most_block_cells) {
    rows_of_block /= 2;
  }
}

}  // namespace filldown::cpu
