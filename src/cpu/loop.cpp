// A block of rows takes each round together. A round that loses its bet is repeated by the
// interpreter.
#include "cpu/loop.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/loop_bet.hpp"
#include "cpu/machine.hpp"

namespace filldown::kernel {
#include "core/comparison.cl"
}

namespace filldown::cpu {
namespace {

using plan::StepKind;

// A host may leave any number in a blank cell.
Value plain(double number, Tag tag) { return tag == Tag::blank ? Value{} : Value{number, tag}; }

Value element_of(const plan::WindowArgument& argument, int round) {
  const kernel::Value x = kernel::cell(argument.window.whole, round, 0);
  return plain(x.number, static_cast<Tag>(x.tag));
}

Value value_at(const plan::ColumnArgument& column, int row) {
  return plain(column.numbers[row], column.tags != nullptr ? column.tags[row] : Tag::number);
}

// What all threads share.
struct Loop {
  Loop(const Program& of, const plan::StageArguments& given)
      : program(of),
        arguments(given),
        rounds(static_cast<int>(given.uniforms[0].number)),
        rest(static_cast<int>(given.uniforms[1].number)),
        round(*of.stage),
        usual_tags(round.steps.size()) {
    for (const plan::WindowArgument& window : given.windows) {
      std::vector<Value>& cells = elements.emplace_back(std::min(rest + 1, rounds));
      for (int i = 0; i < std::ssize(cells); ++i) cells[i] = element_of(window, i);
    }
    std::vector<double> numbers;
    for (int i = 0; i < std::ssize(round.steps); ++i) {
      plan::Step& step = round.steps[i];
      const bool is_carried = std::ranges::count(round.carries, i, &plan::Carry::step) > 0;
      if (!step.operands.empty() || step.kind == StepKind::call) continue;
      usual_tags[i] = survey(step, numbers);
      if (step.kind != StepKind::column && step.kind != StepKind::window && !is_carried) continue;
      step.kind = StepKind::column;
      step.slot = i;
    }
    std::ranges::sort(numbers);
    is_clear = std::ranges::adjacent_find(numbers, [](double a, double b) {
                 return a != b && !kernel::are_far_apart(a, b);
               }) == numbers.end();
  }

  // Of an input: adds its numbers, and gives its commonest tag.
  Tag survey(const plan::Step& step, std::vector<double>& numbers) const {
    std::array<int, 5> counts = {};
    const int size = step.kind == StepKind::column   ? arguments.rows
                     : step.kind == StepKind::window ? std::min(rest + 1, rounds)
                                                     : 1;
    for (int i = 0; i < size; ++i) {
      const Value x = input(step, i);
      if (x.tag == Tag::number) numbers.push_back(x.number);
      ++counts.at(static_cast<std::size_t>(x.tag));
    }
    return static_cast<Tag>(std::ranges::max_element(counts) - counts.begin());
  }

  // In a row, or in a round.
  Value input(const plan::Step& step, int index) const {
    switch (step.kind) {
      case StepKind::column: return value_at(arguments.columns[step.slot], index);
      case StepKind::window: return elements[step.slot][std::min(index, rest)];
      case StepKind::uniform: return arguments.uniforms[step.slot];
      default: return step.literal;
    }
  }

  const Program& program;
  const plan::StageArguments& arguments;
  int rounds;
  int rest;
  // For the interpreter: each input that changes is a column, whose slot is its step.
  plan::Stage round;
  std::vector<Tag> usual_tags;
  // Of each window, up to the first of the rest.
  std::vector<std::vector<Value>> elements;
  bool is_clear = false;
};

class Worker {
 public:
  Worker(const Loop& loop, const Program& round, const Context& context)
      : loop_(loop),
        stage_(*loop.program.stage),
        values_(stage_.steps.size()),
        texts_(*loop.arguments.texts, stage_.dialect),
        arguments_(arguments_of_round()),
        machine_(round, arguments_, context),
        bet_(loop.program, inputs_of_bet()) {}

  void run(int first) {
    const int rows = std::min(block_rows, loop_.arguments.rows - first);
    const int padded = (rows + sweep_rows - 1) / sweep_rows * sweep_rows;
    bool is_usual = true;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (stage_.steps[i].kind != StepKind::column) continue;
      for (int row = 0; row < padded; ++row) {
        const Value x = loop_.input(stage_.steps[i], first + std::min(row, rows - 1));
        values_[i].numbers[row] = x.number;
        values_[i].tags[row] = x.tag;
        is_usual &= x.tag == loop_.usual_tags[i];
      }
    }
    for (const plan::Carry& carry : stage_.carries) fill(carry.step, Value::of_number(carry.start));

    std::vector<BlockValues> before;
    for (int round = 0; round < loop_.rounds && !loop_.arguments.is_cancelled(); ++round) {
      if (round >= loop_.rest && is_steady(before)) break;
      if (!is_usual || !takes_elements(round) || !bet_.run(texts_.env(), padded)) {
        is_usual &= interpret(round, padded);
      }
    }
    for (std::size_t i = 0; i < stage_.carries.size(); ++i) {
      const BlockValues& total = values_[stage_.carries[i].step];
      std::copy_n(total.numbers.begin(), rows, loop_.arguments.outputs[i].numbers + first);
      std::copy_n(total.tags.begin(), rows, loop_.arguments.outputs[i].tags + first);
    }
    texts_.clear();
  }

 private:
  plan::StageArguments arguments_of_round() {
    plan::StageArguments arguments = {
        .rows = block_rows, .uniforms = loop_.arguments.uniforms, .texts = loop_.arguments.texts};
    for (BlockValues& each : values_)
      arguments.columns.push_back({each.numbers.data(), each.tags.data()});
    for (const int output : stage_.outputs) {
      arguments.outputs.push_back({values_[output].numbers.data(), values_[output].tags.data()});
    }
    return arguments;
  }

  std::vector<LoopBet::Input> inputs_of_bet() {
    std::vector<LoopBet::Input> inputs(values_.size());
    for (int i = 0; i < std::ssize(values_); ++i) {
      const plan::Step& step = stage_.steps[i];
      if (!step.operands.empty() || step.kind == StepKind::call) continue;
      if (step.kind == StepKind::window) elements_.push_back(i);
      const bool is_single =
          step.kind == StepKind::window || loop_.round.steps[i].kind != StepKind::column;
      values_[i].numbers[0] = loop_.input(step, 0).number;
      inputs[i] = {loop_.usual_tags[i], values_[i].numbers.data(), is_single, loop_.is_clear};
    }
    return inputs;
  }

  void fill(int step, Value x) {
    values_[step].numbers.fill(x.number);
    values_[step].tags.fill(x.tag);
  }

  // False if one is unusual.
  bool takes_elements(int round) {
    return std::ranges::all_of(elements_, [&](int step) {
      const Value x = loop_.input(stage_.steps[step], round);
      values_[step].numbers[0] = x.number;
      return x.tag == loop_.usual_tags[step];
    });
  }

  // False if a total has failed.
  bool interpret(int round, int rows) {
    for (const int step : elements_) fill(step, loop_.input(stage_.steps[step], round));
    machine_.run(0, rows);
    bool is_sound = true;
    for (std::size_t i = 0; i < stage_.carries.size(); ++i) {
      const BlockValues& total = values_[stage_.carries[i].step] = values_[stage_.outputs[i]];
      is_sound &= std::memchr(total.tags.data(), static_cast<int>(Tag::error), rows) == nullptr;
    }
    return is_sound;
  }

  // Whether the totals are as they were at the last call.
  bool is_steady(std::vector<BlockValues>& before) const {
    bool is_same = !before.empty();
    before.resize(stage_.carries.size());
    for (std::size_t i = 0; i < before.size(); ++i) {
      const BlockValues& total = values_[stage_.carries[i].step];
      is_same = is_same && std::ranges::equal(std::as_bytes(std::span(total.numbers)),
                                              std::as_bytes(std::span(before[i].numbers)));
      before[i] = total;
    }
    return is_same;
  }

  const Loop& loop_;
  const plan::Stage& stage_;
  // By step.
  std::vector<BlockValues> values_;
  std::vector<int> elements_;
  TextScope texts_;
  plan::StageArguments arguments_;
  Machine machine_;
  LoopBet bet_;
};

}  // namespace

void run_loop(const Program& program, const plan::StageArguments& arguments,
              const Context& context) {
  const Loop loop(program, arguments);
  const Program round(loop.round, *program.registry);
  const int blocks = (arguments.rows + block_rows - 1) / block_rows;
  std::atomic<int> next = 0;
  context.threads.together(blocks, [&] {
    Worker worker(loop, round, context);
    for (int block = next++; block < blocks; block = next++) worker.run(block * block_rows);
  });
}

}  // namespace filldown::cpu
