// The CPU back end: runs a stage a block of rows at a time, across threads.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "base/columns.hpp"
#include "base/thread_pool.hpp"
#include "cpu/program.hpp"
#include "filldown/engine.hpp"
#include "syntax/ast.hpp"

namespace filldown::eval {
class Memories;
}

namespace filldown::cpu {

// What a general step calculates.
struct Expression {
  const syntax::Ast* ast;
  syntax::NodeId node;
  // The cell of row 0.
  Cell first;
};

// An operand of a step that gathers: a value for each row of a block, or one for all.
struct Gathered {
  functions::Lane lane;
  bool is_uniform = false;

  Value operator[](int row) const {
    return is_uniform ? Value{*lane.numbers, *lane.tags} : Value{lane.numbers[row], lane.tags[row]};
  }
};

// Runs the delegated steps of one thread.
class Delegate {
 public:
  virtual ~Delegate() = default;
  // Fills in the numbers and the tags of a block.
  virtual void run(const plan::Step& step, std::span<const Gathered> operands, TextScope& texts,
                   int first_row, int rows, Room out) = 0;
};

struct Context {
  const Cells& cells;
  const Recalculation& recalculation;
  ThreadPool& threads;
  BufferPool& buffers;
  Direction direction;
  // By the slots of general steps.
  std::span<const Expression> expressions;
  std::function<std::unique_ptr<Delegate>()> make_delegate = nullptr;
  // 0 for no bound.
  int most_threads = 0;
  eval::Memories* memories = nullptr;
};

// Returns the cells that a general step needs first, if any; the outputs are then void.
std::optional<Area> run(const Program& program, const plan::StageArguments& arguments,
                        const Context& context);

}  // namespace filldown::cpu
