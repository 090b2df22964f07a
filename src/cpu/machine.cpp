#include "cpu/machine.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/prefetch.hpp"
#include "eval/evaluator.hpp"
#include "functions/calling.hpp"
#include "plan/ir/shape.hpp"

namespace filldown::cpu {
namespace {

using plan::StepKind;

constexpr auto uniform_tags = [] {
  std::array<std::array<Tag, block_rows>, 5> blocks = {};
  for (std::size_t tag = 0; tag < blocks.size(); ++tag) blocks[tag].fill(static_cast<Tag>(tag));
  return blocks;
}();

const Tag* all_of(Tag tag) { return uniform_tags[static_cast<std::size_t>(tag)].data(); }

bool is_one_tag(TagSet tags) { return std::has_single_bit(static_cast<unsigned>(tags)); }

// A buffer holds its numbers and then their tags, each from the start of a cache line.
std::size_t buffer_doubles(int capacity) { return capacity + capacity / 8; }

}  // namespace

Machine::Machine(const Program& program, const plan::StageArguments& arguments,
                 const Context& context, const Tactics& tactics)
    : program_(program),
      steps_(program.stage->steps),
      sweeps_(*program.sweeps),
      arguments_(arguments),
      context_(context),
      streams_(tactics.streams),
      texts_(*arguments.texts, program.stage->dialect),
      capacity_(std::min(program.rows_of_block, (arguments.rows + 63) / 64 * 64)),
      memory_(context.buffers.take<double>(program.buffer_count * buffer_doubles(capacity_))),
      registers_(steps_.size()),
      windows_(arguments.windows.size()),
      tables_(program.table_count) {
  for (const TextMemo& memo : tactics.memos) {
    recalls_.push_back({&memo});
    is_covered_.resize(steps_.size());
    for (std::size_t i = 0; i < steps_.size(); ++i) is_covered_[i] |= memo.covers[i] ? 1 : 0;
  }
  for (int i = 0; i < std::ssize(steps_); ++i) {
    const plan::Step& step = steps_[i];
    const bool is_constant = step.kind == StepKind::literal || step.kind == StepKind::uniform;
    if (is_constant && !program.placements[i].is_thin) {
      registers_[i] = broadcast(room_for(i), constant(i));
    }
    if (step.kind == StepKind::flat) registers_[i] = {{arguments.flats[step.slot].numbers.data()}};
  }
}

void Machine::run(int first_row, int rows) {
  const int end = first_row + rows;
  for (first_ = first_row; first_ < end && !needed_; first_ += rows_) {
    rows_ = std::min(program_.rows_of_block, end - first_);
    run_block();
  }
  if (streams_) sweeps_.end_streams();
}

// A step reads one or two columns in a burst, which leaves memory idle for most of a block. So each
// call first asks for its share of the next block, in all columns.
void Machine::prefetch_share() {
  constexpr int line = 8;
  const int share = (block_rows / line + program_.call_count - 1) / program_.call_count * line;
  const int end = std::min({prefetched_ + share, first_ + 2 * block_rows, arguments_.rows});
  const int first = std::exchange(prefetched_, std::max(prefetched_, end));
  for (const auto& column : arguments_.columns) prefetch_rows(column.numbers, first, end);
  if (streams_) return;
  for (const auto& output : arguments_.outputs) prefetch_rows(output.numbers, first, end);
}

[[gnu::always_inline]] inline bool Machine::call_simply(int step,
                                                        const Program::Placement& placement) {
  std::array<functions::Lane, 3> lanes;
  TagSet seen = TagSet::none;
  for (int i = 0; i < placement.operand_count; ++i) {
    const Register& value = operand(placement.operands[i], i);
    seen = seen | value.tags;
    lanes[i] = value.lane;
  }
  if (overlaps(seen, TagSet::error)) return false;
  const Room out = room_for(step);
  if (placement.loop(
          {texts_.env(), lanes.data(), placement.operand_count, rows_, out.numbers, out.tags})) {
    sweeps_.decode_failures(out, placement.plain, rows_);
    registers_[step] = with_tags(out);
  } else {
    registers_[step] = {{out.numbers, all_of(placement.plain)}, only(placement.plain), false};
  }
  return true;
}

void Machine::run_block() {
  prefetched_ = rows_ == block_rows ? first_ + rows_ : arguments_.rows;
  const int prefetch_end = std::min(first_ + 2 * block_rows, arguments_.rows);
  const bool recalls = !recalls_.empty();
  const int count = static_cast<int>(steps_.size());
  for (const auto& column : arguments_.columns)
    prefetch_rows(column.tags, prefetched_, prefetch_end);
  for (int i = 0; i < count; ++i) {
    const Program::Placement& placement = program_.placements[i];
    if (placement.loop != nullptr) {
      if (prefetched_ < prefetch_end) prefetch_share();
      if (recalls && is_covered_[i] != 0 && recall(i)) continue;
      if (!call_simply(i, placement)) registers_[i] = call(i);
      continue;
    }
    if (placement.is_thin) continue;
    const plan::Step& step = steps_[i];
    switch (step.kind) {
      case StepKind::column:
        registers_[i] = load(step);
        prepare_recall(i);
        break;
      case StepKind::window: registers_[i] = window(step); break;
      case StepKind::call:
        prefetch_share();
        if (!recall(i)) registers_[i] = call(i);
        break;
      case StepKind::select:
        if (!recall(i)) registers_[i] = select(i);
        break;
      case StepKind::general: registers_[i] = general(i); break;
      case StepKind::counter:
        sweeps_.count_from(arguments_.uniforms[step.slot].number + first_, room_for(i).numbers,
                           rows_);
        registers_[i] = {{room_for(i).numbers, all_of(Tag::number)}, TagSet::number, false};
        break;
      case StepKind::table: registers_[i] = table(i); break;
      case StepKind::delegated: registers_[i] = delegated(i); break;
      case StepKind::carried: registers_[i] = start_carrying(i); break;
      case StepKind::repeat:
        if (repeat(i)) i = step.slot + static_cast<int>(step.operands.size()) - 1;
        break;
      default: break;
    }
  }
  for (std::size_t i = 0; i < arguments_.outputs.size(); ++i) {
    store(operand(program_.stage->outputs[i], 0), arguments_.outputs[i]);
  }
  texts_.clear();
}

void Machine::prepare_recall(int column) {
  const Register& cells = registers_[column];
  for (Recall& each : recalls_) {
    if (each.memo->column != column) continue;
    each.is_usable = within(cells.tags, TagSet::text | TagSet::blank) &&
                     sweeps_.memo_entries({cells.lane.numbers, cells.lane.tags}, each.memo->size,
                                          each.entries.data(), rows_);
  }
}

// False if the step has to be run.
bool Machine::recall(int step) {
  const auto found = std::ranges::find_if(
      recalls_, [&](const Recall& each) { return each.is_usable && each.memo->covers[step]; });
  if (found == recalls_.end()) return false;
  const TextMemo::Values& values = found->memo->values[step];
  if (!values.numbers) return true;
  const Room out = room_for(step);
  const auto gather = [entries = std::span(found->entries).first(rows_)](const auto* from,
                                                                         auto* to) {
    for (const int entry : entries) *to++ = from[entry];
  };
  gather(values.numbers.get(), out.numbers);
  if (is_one_tag(values.seen)) {
    registers_[step] = {{out.numbers, all_of(values.tags[0])}, values.seen, false};
  } else {
    gather(values.tags.get(), out.tags);
    registers_[step] = with_tags(out);
  }
  return true;
}

Room Machine::room_for(int step) const {
  const Program::Placement& placement = program_.placements[step];
  if (placement.output >= 0 && !streams_) {
    const plan::OutputArgument& output = arguments_.outputs[placement.output];
    return {output.numbers + first_, output.tags + first_};
  }
  return buffer(placement.buffer);
}

Room Machine::buffer(int index) const {
  double* numbers = memory_.get() + index * buffer_doubles(capacity_);
  return {numbers, reinterpret_cast<Tag*>(numbers + capacity_)};
}

const Value& Machine::constant(int step) const {
  const plan::Step& fixed = steps_[step];
  return fixed.kind == StepKind::literal ? fixed.literal : arguments_.uniforms[fixed.slot];
}

Machine::Register Machine::broadcast(Room out, Value value) const {
  sweeps_.fill(value.number, out.numbers, capacity_);
  return {{out.numbers, all_of(value.tag)}, only(value.tag)};
}

Machine::Register Machine::load(const plan::Step& step) const {
  const plan::ColumnArgument& column = arguments_.columns[step.slot];
  const double* numbers = column.numbers + first_;
  if (column.tags == nullptr || step.type == TagSet::number) {
    return {{numbers, all_of(Tag::number)}, TagSet::number};
  }
  const Tag* tags = column.tags + first_;
  return {{numbers, tags}, sweeps_.tags_in(tags, rows_)};
}

Machine::Register Machine::window(const plan::Step& step) {
  functions::Window& window = windows_[step.slot];
  window = arguments_.windows[step.slot].window;
  window.top += first_ * window.top_step;
  window.end += first_ * window.end_step;
  return {{.window = &window}};
}

Machine::Register Machine::forward(const Register& value, Room out) const {
  if (value.is_stable) return value;
  std::copy_n(value.lane.numbers, rows_, out.numbers);
  std::copy_n(value.lane.tags, rows_, out.tags);
  return {{out.numbers, out.tags}, value.tags, false};
}

Machine::Register Machine::with_tags(Room out) const {
  return {{out.numbers, out.tags}, sweeps_.tags_in(out.tags, rows_), false};
}

Machine::Register Machine::call(int step) {
  const std::vector<int>& operands = steps_[step].operands;
  const functions::Function* function = steps_[step].function;
  const Room out = room_for(step);
  TagSet seen = TagSet::none;
  lanes_.clear();
  // Each use of a thin constant has a spare buffer of its own, and all hold the same.
  for (int i = 0; const int earlier : operands) {
    const Register& value = operand(earlier, i++);
    seen = seen | value.tags;
    lanes_.push_back(value.lane);
  }
  if (function->identity_tags != TagSet::none && within(seen, function->identity_tags)) {
    return forward(registers_[operands[0]], out);
  }
  const functions::Function* narrow = program_.placements[step].narrow;
  if (narrow != nullptr && within(seen, function->narrow_tags)) function = narrow;

  struct Loops {
    const Machine& machine;
    const std::vector<int>& operands;

    bool may_fail(int i) const {
      return overlaps(machine.registers_[operands[i]].tags, TagSet::error);
    }
    void decode(const functions::Block& block, Tag plain) const {
      machine.sweeps_.decode_failures({block.numbers, block.tags}, plain, block.rows);
    }
    void pass(const functions::Lane& from, const functions::Block& block) const {
      machine.sweeps_.pass_errors({from.numbers, from.tags}, {block.numbers, block.tags},
                                  block.rows);
    }
  };
  const functions::Block block = {texts_.env(), lanes_.data(), static_cast<int>(lanes_.size()),
                                  rows_,        out.numbers,   out.tags};
  if (call_block(*function, block, Loops{*this, operands})) return with_tags(out);
  const Tag plain = plain_tag(*function);
  return {{out.numbers, all_of(plain)}, only(plain), false};
}

Machine::Register Machine::select(int step) {
  const std::vector<int>& operands = steps_[step].operands;
  const Register& condition = operand(operands[0], 0);
  const Register& then = operand(operands[1], 1);
  const Register& otherwise = operand(operands[2], 2);
  const Room out = room_for(step);
  const double* chosen = condition.lane.numbers;
  sweeps_.select_numbers(chosen, then.lane.numbers, otherwise.lane.numbers, out.numbers, rows_);

  const bool fails = overlaps(condition.tags, TagSet::error);
  if (!fails && is_one_tag(then.tags | otherwise.tags)) {
    return {{out.numbers, all_of(then.lane.tags[0])}, then.tags, false};
  }
  sweeps_.select_tags(chosen, then.lane.tags, otherwise.lane.tags, out.tags, rows_);
  if (fails) sweeps_.pass_errors({chosen, condition.lane.tags}, out, rows_);
  return with_tags(out);
}

Machine::Register Machine::general(int step) {
  const std::vector<int>& operands = steps_[step].operands;
  const functions::Lane* guard = operands.empty() ? nullptr : &operand(operands[0], 0).lane;
  const Expression& expression = context_.expressions[steps_[step].slot];
  eval::Evaluator evaluator(*expression.ast, context_.cells, texts_, context_.buffers,
                            context_.recalculation, context_.memories);
  const Room out = room_for(step);
  for (int i = 0; i < rows_; ++i) {
    const bool wanted =
        guard == nullptr || (guard->tags[i] != Tag::error && guard->numbers[i] != 0);
    const Cell own = plan::advanced(expression.first, context_.direction, first_ + i);
    const Value value =
        wanted && !evaluator.needed() ? evaluator.value(expression.node, own) : Value::of_number(0);
    out.numbers[i] = value.number;
    out.tags[i] = value.tag;
  }
  if (evaluator.needed() && !needed_) needed_ = evaluator.needed();
  return with_tags(out);
}

void Machine::store(const Register& value, const plan::OutputArgument& output) {
  double* numbers = output.numbers + first_;
  Tag* tags = output.tags + first_;
  if (streams_ && !overlaps(value.tags, TagSet::text)) {
    sweeps_.stream(value.lane.numbers, numbers, rows_ * static_cast<int>(sizeof(double)));
    return sweeps_.stream(value.lane.tags, tags, rows_);
  }
  if (value.lane.numbers != numbers) std::copy_n(value.lane.numbers, rows_, numbers);
  if (value.lane.tags != tags) std::copy_n(value.lane.tags, rows_, tags);
  if (overlaps(value.tags, TagSet::text)) texts_.keep(numbers, tags, rows_);
}

}  // namespace filldown::cpu
