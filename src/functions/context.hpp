// The surroundings of the cell that is being calculated, and how operands are read in them.
#pragma once

#include <optional>
#include <vector>

#include "filldown/limits.hpp"
#include "functions/calling.hpp"
#include "functions/operand.hpp"
#include "text/text_space.hpp"

namespace filldown {
struct Recalculation;
}

namespace filldown::functions {

// Borrows everything. For one thread.
struct Context {
  const Registry& registry;
  const Limits& limits;
  const Cells& cells;
  TextScope& texts;
  BufferPool& pool;
  const Recalculation& recalculation;
  // The first area that `may_read` denied.
  std::optional<Area>& needed;
  Cell own;
  // Set when a result comes to depend on the own cell through `intersect`.
  bool* intersected = nullptr;
  // If set, it takes the further cells that an `Asking` is denied.
  std::vector<Area>* also_needed = nullptr;

  const Dialect& dialect() const { return texts.dialect(); }
  kernel::Env env() const { return texts.env(); }
  Allowance allowance() const { return {limits.array_cells, &texts.space().budget()}; }

  // Whether the cells are calculated. If not, the formula's result is void, and may be anything.
  bool may_read(const Area& area, bool is_foreseen = false) const;
  Value read(Cell cell, bool is_foreseen = false) const;
  Array read(const Area& area, bool is_foreseen = false) const;

  // The cell of an area in the own row or column, as an area.
  std::optional<Area> intersect(const Area& area) const;

  // What an operand gives where values are wanted: a value, or an array of more than one. Unless
  // `as_array`, a reference is intersected with the own cell. Empty stays empty.
  Operand values(const Operand& operand, bool as_array) const;
  // The first of `values`, without reading the others.
  Value first_value(const Operand& operand, bool as_array) const;

  // Calls a body on one value, passing errors on.
  Value apply(const Function& helper, Value value) const {
    if (overlaps(helper.identity_tags, only(value.tag))) return value;
    const Lane lane = {&value.number, &value.tag};
    return call_body(helper, env(), {&lane, 1});
  }
  // A single value as a parameter of this kind takes it, or an error.
  Value coerce(Kind kind, Value value) const {
    const bool takes_number =
        kind == Kind::number ||
        (kind == Kind::whole && value.number == __builtin_trunc(value.number));
    if (kind == Kind::value || (takes_number && value.tag == Tag::number)) return value;
    const Function* helper = registry.coercion(kind);
    return helper != nullptr ? apply(*helper, value) : value;
  }
};

// Asks for cells of which a function reads each, whatever the others hold. All that are missing can
// then be calculated before it is called again.
class Asking {
 public:
  explicit Asking(const Context& context) : context_(context), is_void_(context.needed) {}

  bool may_read(Cell cell) const;
  // Makes the cells that it was denied last the most pressing.
  void reverse() const;

 private:
  const Context& context_;
  // The call's own arguments may be wrong.
  bool is_void_;
};

// A range of which a function may read only some cells.
class PartlyRead {
 public:
  explicit PartlyRead(const Context& context, Array array)
      : asking_(context), cells_(std::move(array)) {}
  PartlyRead(const Context& context, const Area& area, bool is_foreseen);

  // For its size. Its values may be stale.
  const Array& cells() const { return cells_; }
  bool is_all_calculated() const { return !unready_; }
  // Empty if the cell is needed first.
  std::optional<Value> at(int row, int column) const;

 private:
  Asking asking_;
  Array cells_;
  std::optional<Area> unready_;
};

}  // namespace filldown::functions
