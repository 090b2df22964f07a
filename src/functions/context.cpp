#include "functions/context.hpp"

#include <algorithm>

namespace filldown::functions {
namespace {

constexpr Value not_calculated = Value::of_error(Error::getting_data);

// Narrows `size` positions from `first` to the one that is `own`.
bool narrow(std::int32_t& first, std::int32_t& size, std::int32_t own) {
  if (size == 1) return true;
  if (own < first || own >= first + size) return false;
  first = own;
  size = 1;
  return true;
}

}  // namespace

bool Context::may_read(const Area& area, bool is_foreseen) const {
  if (is_foreseen) return true;
  if (!needed && !cells.is_calculated(area)) needed = area;
  return !needed;
}

Value Context::read(Cell cell, bool is_foreseen) const {
  if (!may_read({cell.sheet, cell.row, cell.column, 1, 1}, is_foreseen)) return not_calculated;
  return read_cell(cells, cell);
}

Array Context::read(const Area& area, bool is_foreseen) const {
  if (may_read(area, is_foreseen)) return Array(HeldRange(cells, area, pool));
  return {kernel::Range{.rows = area.rows, .columns = area.columns}, nullptr};
}

std::optional<Area> Context::intersect(const Area& area) const {
  if (intersected != nullptr && (area.rows > 1 || area.columns > 1)) *intersected = true;
  Area cell = area;
  if (!narrow(cell.row, cell.rows, own.row) || !narrow(cell.column, cell.columns, own.column)) {
    return {};
  }
  return cell;
}

Operand Context::values(const Operand& operand, bool as_array) const {
  if (operand.is_value()) return operand;
  if (const Array* array = operand.array(); array != nullptr && array->size() > 1) return operand;
  if (const Areas* areas = operand.areas(); areas != nullptr && as_array && areas->is_single()) {
    const Area& area = areas->first();
    if (area.rows > 1 || area.columns > 1) return read(area, areas->is_foreseen());
  }
  if (const ReferenceArray* references = operand.references()) {
    const Extent& extent = references->extent;
    return make_array(allowance(), extent.rows, extent.columns, [&](int row, int column) {
      return first_value(references->items[row * extent.columns + column], true);
    });
  }
  return first_value(operand, as_array);
}

Value Context::first_value(const Operand& operand, bool as_array) const {
  if (operand.is_value()) return operand.value();
  if (const Areas* areas = operand.areas(); areas != nullptr && areas->is_single()) {
    const std::optional<Area> area = as_array ? areas->first() : intersect(areas->first());
    if (area) return read(Cell{area->sheet, area->row, area->column}, areas->is_foreseen());
  }
  if (const Array* array = operand.array()) return array->at(0, 0);
  if (const ReferenceArray* references = operand.references()) {
    return first_value(references->items.front(), true);
  }
  return Value::of_error(Error::value);
}

bool Asking::may_read(Cell cell) const {
  const Area area = {cell.sheet, cell.row, cell.column, 1, 1};
  if (is_void_) return false;
  if (context_.cells.is_calculated(area)) return true;
  if (!context_.needed) {
    context_.needed = area;
  } else if (context_.also_needed != nullptr) {
    context_.also_needed->push_back(area);
  }
  return false;
}

void Asking::reverse() const {
  std::vector<Area>* const others = context_.also_needed;
  if (is_void_ || others == nullptr || others->empty()) return;
  std::swap(*context_.needed, others->back());
  std::reverse(others->begin(), others->end() - 1);
}

// A host is asked for the whole, for it calculates no less than a group.
PartlyRead::PartlyRead(const Context& context, const Area& area, bool is_foreseen)
    : asking_(context), cells_(context.read(area, is_foreseen || context.also_needed != nullptr)) {
  if (!is_foreseen && context.also_needed != nullptr && !context.cells.is_calculated(area)) {
    unready_ = area;
  }
}

std::optional<Value> PartlyRead::at(int row, int column) const {
  if (unready_ && column < unready_->columns &&
      !asking_.may_read({unready_->sheet, unready_->row + row, unready_->column + column})) {
    return std::nullopt;
  }
  return cells_.at(row, column);
}

}  // namespace filldown::functions
