// The CPU back end: runs a stage a block of rows at a time, across threads.
#pragma once

#include <optional>
#include <span>

#include "base/columns.hpp"
#include "base/thread_pool.hpp"
#include "cpu/program.hpp"
#include "filldown/engine.hpp"
#include "syntax/ast.hpp"

namespace filldown::cpu {

// What a general step calculates.
struct Expression {
  const syntax::Ast* ast;
  syntax::NodeId node;
  // The cell of row 0.
  Cell first;
};

struct Context {
  const Cells& cells;
  const Recalculation& recalculation;
  ThreadPool& threads;
  BufferPool& buffers;
  Direction direction;
  // By the slots of general steps.
  std::span<const Expression> expressions;
};

// Returns the cells that a general step needs first, if any; the outputs are then void.
std::optional<Area> run(const Program& program, const plan::StageArguments& arguments,
                        const Context& context);

}  // namespace filldown::cpu
