// The general evaluator: walks the AST a cell at a time, and handles the whole language. It runs
// the steps that have no vector form, and is the oracle for every plan.
#pragma once

#include <optional>

#include "base/columns.hpp"
#include "eval/memory.hpp"
#include "filldown/engine.hpp"
#include "syntax/ast.hpp"
#include "text/text_space.hpp"

namespace filldown::eval {

class PartialReads;

// What is wanted of an array that would fill an area.
enum class Want : std::uint8_t { all, first_value, size_as_blocked };
using Wanted = std::function<Want(const Area&)>;

// Takes the values from an array result.
void release(ArrayResult& array, Budget& budget);
// For when the budget ran out at a cell.
OverBudget refusal_at(Cell cell, const Recalculation& recalculation);

// For one thread. Text that it returns may be scratch of `texts`, which it never clears. Without
// memories it keeps no cell values between calls, so the cells may change in between. A formula of
// scalar operators and functions allocates nothing.
class Evaluator {
 public:
  // Borrows all six.
  Evaluator(const syntax::Ast& ast, const Cells& cells, TextScope& texts, BufferPool& pool,
            const Recalculation& recalculation, Memories* memories = nullptr)
      : ast_(&ast),
        cells_(&cells),
        texts_(&texts),
        pool_(&pool),
        recalculation_(&recalculation),
        lease_(memories) {}

  // From now on, asks `Cells::is_calculated` before every read, and not only before those that
  // `Ast::precedents` could not foretell. Borrows `reads`.
  void read_on_demand(PartialReads& reads) { partial_reads_ = &reads; }

  // A subexpression where one value is wanted, in the formula's own mode: a range is intersected
  // with `own`, or in an array formula gives its first cell. A blank stays blank.
  Value value(syntax::NodeId node, Cell own);

  // A subexpression as the `range` or, with `as_array`, the `array` parameter of a body gets it.
  // Empty if it is no single rectangle. Its text is kept in the space.
  std::optional<HeldRange> range(syntax::NodeId node, Cell own, bool as_array);

  // The cells that a subexpression refers to, which it does not read. Empty if it is anything else.
  std::optional<Area> area(syntax::NodeId node, Cell own);

  // The cell's result: never blank, and never -0. An array formula's result of more than one value
  // also goes to `array`, all but its index, and counts against the budget until `release`.
  // `wanted` is asked first, before the values are calculated.
  Value result(Cell own, ArrayResult& array, const Wanted& wanted = nullptr);

  // Cells that a formula reached but `Cells::is_calculated` denied. Once it is set, values are
  // void.
  const std::optional<Area>& needed() const { return needed_; }

  // Whether a range has been cut to the own cell's row or column.
  bool intersected() const { return intersected_; }

 private:
  // Gives a subexpression to `use`, while all that it refers to still lives.
  template <class Use>
  auto evaluate(syntax::NodeId node, Cell own, bool as_array, Use use);

  const syntax::Ast* ast_;
  const Cells* cells_;
  TextScope* texts_;
  BufferPool* pool_;
  const Recalculation* recalculation_;
  Memories::Lease lease_;
  std::optional<Area> needed_;
  bool intersected_ = false;
  PartialReads* partial_reads_ = nullptr;
};

}  // namespace filldown::eval
