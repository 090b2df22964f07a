#include "cpu/loop_bet.hpp"

#include <algorithm>
#include <bit>

#include "functions/calling.hpp"

namespace filldown::cpu {
namespace {

using functions::Operation;

NumberSweep sweep_for([[maybe_unused]] InstructionSet set, SweepKind kind) {
#if defined(FILLDOWN_HAS_AVX_SWEEPS)
  if (set == InstructionSet::avx512) return number_sweep_avx512(kind);
  if (set == InstructionSet::avx2) return number_sweep_avx2(kind);
#endif
  return number_sweep_baseline(kind);
}

}  // namespace

LoopBet::LoopBet(const Program& program, std::span<const Input> inputs)
    : registry_(*program.registry) {
  const plan::Stage& stage = *program.stage;
  for (std::size_t i = 0; i < stage.steps.size() && is_possible_; ++i) {
    const plan::Step& step = stage.steps[i];
    const Input& input = inputs[i];
    const auto output = std::ranges::find(stage.outputs, static_cast<int>(i));
    double* const total = output != stage.outputs.end()
                              ? inputs[stage.carries[output - stage.outputs.begin()].step].numbers
                              : nullptr;
    std::optional<Register> value;
    if (input.numbers != nullptr) {
      value = {input.numbers, only(input.tag), input.is_single, input.is_clear};
    } else if (step.kind == plan::StepKind::call) {
      value = add_call(step, total);
    } else {
      const Register& then = registers_[step.operands[1]];
      const Register& otherwise = registers_[step.operands[2]];
      value = add_sweep(Operation::other, then, otherwise, then.tags | otherwise.tags,
                        spread(registers_[step.operands[0]]).numbers);
    }
    is_possible_ = value && !overlaps(value->tags, TagSet::error);
    if (is_possible_) registers_.push_back(*value);
  }
  if (is_possible_ && commits_.size() == 1) fuse_masked_sum();
}

// The commonest end of a round, `total + x * (a < b)`, takes one sweep instead of three.
void LoopBet::fuse_masked_sum() {
  Instruction& sum = commits_.front();
  if (sum.kind.operation != Operation::add || instructions_.size() < 2) return;
  const Instruction& product = instructions_.end()[-1];
  Instruction test = instructions_.end()[-2];
  if (product.kind.operation != Operation::multiply || product.out != sum.operands[1] ||
      product.kind.is_left_single || product.operands[0] == test.out ||
      product.operands[1] != test.out || test.kind.operation < Operation::equal ||
      !test.kind.is_clear) {
    return;
  }
  test.kind.adds = true;
  test.sweep = sweep_for(registry_.instruction_set(), test.kind);
  test.operands[2] = product.operands[0];
  test.out = sum.out;
  sum = test;
  instructions_.resize(instructions_.size() - 2);
}

std::optional<LoopBet::Register> LoopBet::add_call(const plan::Step& step, double* total) {
  TagSet seen = TagSet::none;
  bool is_single = true;
  for (const int operand : step.operands) {
    seen = seen | registers_[operand].tags;
    is_single &= registers_[operand].is_single;
  }
  const functions::Function* function = step.function;
  if (function->identity_tags != TagSet::none && within(seen, function->identity_tags)) {
    return registers_[step.operands[0]];
  }
  if (function->narrow_body != BodyId::none && within(seen, function->narrow_tags)) {
    function = &registry_.body(function->narrow_body);
  }
  const TagSet tags = only(plain_tag(*function));
  const Operation operation = function->operation;
  if (operation == Operation::identity) {
    Register same = registers_[step.operands[0]];
    same.tags = tags;
    return same;
  }
  if (operation != Operation::other &&
      sweep_for(registry_.instruction_set(), {operation, false, false}) != nullptr &&
      (operation < Operation::equal || seen == TagSet::number)) {
    return add_sweep(operation, registers_[step.operands[0]], registers_[step.operands[1]], tags,
                     nullptr, total);
  }

  if (function->returns == functions::Returns::value) return std::nullopt;
  Instruction call = {.out = room(), .function = function, .is_single = is_single};
  for (int i = 0; const int operand : step.operands) {
    const Register value = is_single ? registers_[operand] : spread(registers_[operand]);
    const auto bits = static_cast<unsigned>(value.tags);
    if (slot_at(*function, i++) != functions::Slot::number && !std::has_single_bit(bits)) return {};
    auto& same_tags = memory_.emplace_back().tags;
    same_tags.fill(static_cast<Tag>(std::countr_zero(bits)));
    call.lanes.push_back({value.numbers, same_tags.data()});
  }
  instructions_.push_back(call);
  const Register result = {call.out, tags, is_single};
  if (total != nullptr) add_sweep(Operation::other, result, result, tags, call.out, total);
  return result;
}

LoopBet::Register LoopBet::add_sweep(Operation operation, const Register& left,
                                     const Register& right, TagSet tags, const double* condition,
                                     double* total) {
  const SweepKind kind = {operation, left.is_single, right.is_single,
                          left.is_clear && right.is_clear};
  double* const out = total != nullptr ? total : room();
  (total != nullptr ? commits_ : instructions_)
      .push_back({sweep_for(registry_.instruction_set(), kind),
                  {left.numbers, right.numbers, condition},
                  out,
                  kind});
  return {out, tags};
}

// A choice between a value and itself.
LoopBet::Register LoopBet::spread(const Register& value) {
  return value.is_single ? add_sweep(Operation::other, value, value, value.tags, room()) : value;
}

bool LoopBet::run(kernel::Env env, int rows) {
  const auto loses = [&](const Instruction& each) {
    if (each.sweep != nullptr) {
      return each.sweep(each.operands[0], each.operands[1], each.operands[2], each.out, rows);
    }
    return run_loop(*each.function, {env, each.lanes.data(), static_cast<int>(each.lanes.size()),
                                     each.is_single ? 1 : rows, each.out, nullptr});
  };
  if (!is_possible_ || std::ranges::any_of(instructions_, loses)) return false;
  std::ranges::for_each(commits_, loses);
  return true;
}

}  // namespace filldown::cpu
