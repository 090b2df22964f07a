#include "cpu/tight_loop.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "base/prefetch.hpp"
#include "functions/calling.hpp"

namespace filldown::kernel {
#include "core/operators.cl"
}

namespace filldown::cpu {
namespace {

using functions::Operation;
using plan::StepKind;

constexpr double lost = std::numeric_limits<double>::quiet_NaN();

Tag expected_tag(TagSet type) {
  return overlaps(type, TagSet::number) || !overlaps(type, TagSet::boolean) ? Tag::number
                                                                            : Tag::boolean;
}

// Whether the function leaves a finite number as it is. `run` checks results for -0.
bool keeps_numbers(const functions::Function& function) {
  return overlaps(function.identity_tags, TagSet::number) ||
         function.operation == Operation::identity;
}

// Of the block from `first` on. The loop would otherwise wait for memory as well as for itself.
void prefetch_block(const plan::StageArguments& arguments, int first) {
  const int end = std::min(first + block_rows, arguments.rows);
  const auto ask_for_both = [&](const auto& column) {
    prefetch_rows(column.numbers, first, end);
    prefetch_rows(column.tags, first, end);
  };
  std::ranges::for_each(arguments.columns, ask_for_both);
  std::ranges::for_each(arguments.outputs, ask_for_both);
}

// Behind this, as a branch that is seldom taken, the exact tests stay out of the chain of
// operations that each row waits for.
using kernel::are_far_apart;

[[gnu::noinline]] double snapped_difference(kernel::Env env, double a, double b) {
  return kernel::subtract_snapped(env, a, b).number;
}

[[gnu::noinline]] bool are_equal(kernel::Env env, double a, double b) {
  return kernel::numbers_equal(env, a, b);
}

}  // namespace

std::optional<TightLoop> TightLoop::make(const Program& program,
                                         const plan::StageArguments& arguments,
                                         std::span<const Feedback> feedback, kernel::Env env) {
  if (std::ranges::any_of(feedback,
                          [](const Feedback& column) { return column.total.has_value(); })) {
    return std::nullopt;
  }
  TightLoop loop(program, arguments, feedback, env);
  std::vector<int> storage_of;
  for (const plan::Step& step : program.stage->steps) {
    std::vector<int> operands;
    for (const int operand : step.operands) operands.push_back(storage_of[operand]);
    const std::optional<int> storage = loop.translate(step, std::move(operands));
    if (!storage) return std::nullopt;
    storage_of.push_back(*storage);

    for (int i = 0; i < std::ssize(program.stage->outputs); ++i) {
      if (program.stage->outputs[i] != std::ssize(storage_of) - 1) continue;
      const Storage& value = loop.storages_[*storage];
      if (value.tag != Tag::number) return std::nullopt;
      const bool is_free = value.is_calculated && value.output < 0;
      loop.storages_[is_free ? *storage : loop.emit(Code::copy, {*storage}, Tag::number)].output =
          i;
    }
  }
  return loop;
}

int TightLoop::store(Storage storage) {
  storages_.push_back(std::move(storage));
  return static_cast<int>(storages_.size()) - 1;
}

int TightLoop::emit(Code code, std::vector<int> operands, Tag tag) {
  const int result =
      store({.tag = tag, .is_calculated = true, .block = std::vector<double>(block_rows)});
  instructions_.push_back({{code}, result, std::move(operands)});
  return result;
}

std::optional<int> TightLoop::translate(const plan::Step& step, std::vector<int> operands) {
  const Tag tag = expected_tag(step.type);
  switch (step.kind) {
    case StepKind::literal:
    case StepKind::uniform: {
      const Value value =
          step.kind == StepKind::literal ? step.literal : arguments_->uniforms[step.slot];
      const bool is_poison = value.tag != tag;
      return store({.tag = tag,
                    .is_poison = is_poison,
                    .block = std::vector<double>(block_rows, is_poison ? lost : value.number)});
    }
    case StepKind::column: {
      const auto fed = std::ranges::find(feedback_, step.slot, &Feedback::column);
      if (fed == feedback_.end())
        return store({arguments_->columns[step.slot].numbers, 0, -1, tag});
      return store({arguments_->outputs[fed->output].numbers, fed->distance});
    }
    case StepKind::select:
      if (storages_[operands[0]].is_poison || storages_[operands[1]].tag != tag ||
          storages_[operands[2]].tag != tag) {
        return std::nullopt;
      }
      return emit(Code::select, std::move(operands), tag);
    case StepKind::call: return translate_call(*step.function, std::move(operands));
    default: return std::nullopt;
  }
}

std::optional<int> TightLoop::translate_call(const functions::Function& function,
                                             std::vector<int> operands) {
  if (!function.on_device || function.user != nullptr ||
      std::ranges::any_of(operands, [&](int i) { return storages_[i].is_poison; })) {
    return std::nullopt;
  }
  if (keeps_numbers(function) && storages_[operands[0]].tag == Tag::number) return operands[0];

  const auto compute = [&](Code code) { return emit(code, std::move(operands), Tag::number); };
  const auto compare = [&](Code code, bool is_swapped = false) {
    if (is_swapped) std::swap(operands[0], operands[1]);
    return emit(code, std::move(operands), Tag::boolean);
  };
  const bool has_numbers =
      std::ranges::all_of(operands, [&](int i) { return storages_[i].tag == Tag::number; });
  const bool may_inline = has_numbers || function.operation < Operation::equal;
  switch (may_inline ? function.operation : Operation::other) {
    case Operation::add: return compute(Code::add);
    case Operation::subtract: return compute(Code::subtract);
    case Operation::multiply: return compute(Code::multiply);
    case Operation::divide: return compute(Code::divide);
    case Operation::add_snapped: return compute(Code::add_snapped);
    case Operation::subtract_snapped: return compute(Code::subtract_snapped);
    case Operation::least: return compute(Code::least);
    case Operation::greatest: return compute(Code::greatest);
    case Operation::equal: return compare(Code::equal);
    case Operation::unequal: return compare(Code::unequal);
    case Operation::below: return compare(Code::below);
    case Operation::above: return compare(Code::below, true);
    case Operation::at_most: return compare(Code::at_most);
    case Operation::at_least: return compare(Code::at_most, true);
    case Operation::other:
    case Operation::identity: break;
  }
  const int result = emit(Code::call, std::move(operands), expected_tag(function.gives));
  instructions_.back().function = &function;
  return result;
}

bool TightLoop::inputs_are_plain(int first, int rows) const {
  const auto holds = [&](const Tag* tags, int count, Tag tag) {
    return program_->sweeps->tags_in(tags, count) == only(tag);
  };
  return std::ranges::all_of(program_->stage->steps, [&](const plan::Step& step) {
    if (step.kind != StepKind::column) return true;
    const auto fed = std::ranges::find(feedback_, step.slot, &Feedback::column);
    if (fed != feedback_.end()) {
      return holds(arguments_->outputs[fed->output].tags + first - fed->distance,
                   std::min(rows, fed->distance), Tag::number);
    }
    const Tag* tags = arguments_->columns[step.slot].tags;
    return tags == nullptr || holds(tags + first, rows, expected_tag(step.type));
  });
}

double* TightLoop::destination(int storage, int first) {
  Storage& place = storages_[storage];
  return place.output >= 0 ? arguments_->outputs[place.output].numbers + first : place.block.data();
}

const double* TightLoop::source(int storage, int first) {
  const Storage& place = storages_[storage];
  return place.column != nullptr ? place.column + (first - place.rows_back)
                                 : destination(storage, first);
}

void TightLoop::bind(int first) {
  // The first instruction follows the last one of the row before, if that stores a result.
  const int last = instructions_.back().result;
  const double* latest = storages_[last].output >= 0 ? destination(last, first) - 1 : nullptr;
  for (Instruction& instruction : instructions_) {
    std::array<const double*, 3> sources = {};
    instruction.lanes.clear();
    for (std::size_t i = 0; const int operand : instruction.operands) {
      const double* from = source(operand, first);
      if (instruction.code == Code::call) {
        instruction.lanes.push_back({from, &storages_[operand].tag});
      } else {
        sources.at(i) = i < 2 && from == latest ? nullptr : from;
        ++i;
      }
    }
    std::tie(instruction.a, instruction.b, instruction.c) = std::tuple_cat(sources);
    instruction.out = destination(instruction.result, first);
    latest = instruction.out;
  }
}

double TightLoop::call(Instruction& instruction, int row) const {
  bool finite = true;
  for (functions::Lane& lane : instruction.lanes) {
    lane.numbers += row > 0 ? 1 : 0;
    finite = finite && kernel::is_finite(*lane.numbers);
  }
  // Bodies are promised finite operands, and the bet is lost anyway.
  if (!finite) return lost;
  double number = 0;
  Tag tag = storages_[instruction.result].tag;
  const int count = static_cast<int>(instruction.lanes.size());
  run_loop(*instruction.function, {env_, instruction.lanes.data(), count, 1, &number, &tag});
  return tag == storages_[instruction.result].tag ? number : lost;
}

// A failure of one of these bodies leaves a number that is not finite.
[[gnu::always_inline]] inline double TightLoop::perform(Code code, const Operands& operation,
                                                        std::size_t index, int row, double latest) {
  const double a = operation.a != nullptr ? operation.a[row] : latest;
  const double b = operation.b != nullptr ? operation.b[row] : latest;
  const auto differ = [&] { return are_far_apart(a, b) || !are_equal(env_, a, b); };
  const auto truth = [](bool x) { return x ? 1.0 : 0.0; };
  switch (code) {
    case Code::copy: return a;
    case Code::add: return kernel::add(a, b).number;
    case Code::subtract: return kernel::subtract(a, b).number;
    case Code::multiply: return kernel::multiply(a, b).number;
    case Code::divide: return kernel::divide(a, b).number;
    case Code::add_snapped: return are_far_apart(a, -b) ? a + b : snapped_difference(env_, a, -b);
    case Code::subtract_snapped:
      return are_far_apart(a, b) ? a - b : snapped_difference(env_, a, b);
    case Code::least: return kernel::lesser(a, b);
    case Code::greatest: return kernel::greater(a, b);
    case Code::equal: return truth(!differ());
    case Code::unequal: return truth(differ());
    case Code::below: return truth(a < b && differ());
    case Code::at_most: return truth(!(b < a && differ()));
    case Code::select: return a != 0 ? b : operation.c[row];
    default: return call(instructions_[index], row);
  }
}

// The commonest recurrences, such as `B1*rate+A2`, have two operations. These need no dispatch.
template <TightLoop::Code First, TightLoop::Code Second>
void TightLoop::iterate_pair(int rows, double latest) {
  const Operands first = static_cast<const Operands&>(instructions_[0]);
  const Operands second = static_cast<const Operands&>(instructions_[1]);
  for (int row = 0; row < rows; ++row) {
    first.out[row] = latest = perform(First, first, 0, row, latest);
    second.out[row] = latest = perform(Second, second, 1, row, latest);
  }
}

void TightLoop::iterate(int rows, double latest) {
  constexpr int codes = static_cast<int>(Code::copy);
  static constexpr auto pairs = []<int... Pair>(std::integer_sequence<int, Pair...>) {
    return std::array{&TightLoop::iterate_pair<Code{Pair / codes}, Code{Pair % codes}>...};
  }
  (std::make_integer_sequence<int, codes * codes>());
  const int first = static_cast<int>(instructions_.front().code);
  const int last = static_cast<int>(instructions_.back().code);
  if (instructions_.size() == 2 && std::max(first, last) < codes) {
    return (this->*pairs[first * codes + last])(rows, latest);
  }
  const std::span<const Instruction> instructions = instructions_;
  for (int row = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < instructions.size(); ++i) {
      instructions[i].out[row] = latest =
          perform(instructions[i].code, instructions[i], i, row, latest);
    }
  }
}

bool TightLoop::run(int first, int rows) {
  if (!inputs_are_plain(first, rows)) return false;
  bind(first);
  prefetch_block(*arguments_, first + rows);
  const int last = instructions_.back().result;
  iterate(rows, storages_[last].output >= 0 ? destination(last, first)[-1] : 0);

  for (const Instruction& instruction : instructions_) {
    const bool is_result = storages_[instruction.result].output >= 0;
    if (!program_->sweeps->are_plain(instruction.out, rows, is_result)) return false;
  }
  for (const plan::OutputArgument& output : arguments_->outputs) {
    std::fill_n(output.tags + first, rows, Tag::number);
  }
  return true;
}

}  // namespace filldown::cpu
