// The surroundings of the cell that is being calculated, and how operands are read in them.
#pragma once

#include <optional>

#include "base/text_space.hpp"
#include "functions/operand.hpp"
#include "functions/registry.hpp"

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

  const Dialect& dialect() const { return texts.dialect(); }
  kernel::Env env() const { return texts.env(); }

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
    if (kind == Kind::value || (kind == Kind::number && value.tag == Tag::number)) return value;
    const Function* helper = registry.coercion(kind);
    return helper != nullptr ? apply(*helper, value) : value;
  }
};

}  // namespace filldown::functions
