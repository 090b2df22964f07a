#pragma once

#include <map>

#include "filldown/geometry.hpp"

namespace filldown::engine {

// A host's resolver, which knows only how far arrays spilled before, with newer areas on top.
class Spills final : public Resolver {
 public:
  // Borrows `host`, which may be null.
  explicit Spills(const Resolver* host) : host_(host) {}

  // What the formula in its first cell now fills.
  void set(const Area& area) { areas_[geometry::first_cell(area)] = area; }
  // The host's own, until an area is set.
  const Resolver* resolver() const { return areas_.empty() ? host_ : this; }

  std::optional<Area> spill_area(Cell anchor) const override {
    const auto known = areas_.find(anchor);
    return known != areas_.end() ? known->second : host().spill_area(anchor);
  }

  std::int32_t sheet_count() const override { return host().sheet_count(); }
  std::string sheet_name(std::int32_t sheet) const override { return host().sheet_name(sheet); }
  std::optional<std::int32_t> find_sheet(std::string_view name) const override {
    return host().find_sheet(name);
  }
  std::optional<Expected<Tokens>> find_name(std::string_view name,
                                            std::int32_t sheet) const override {
    return host().find_name(name, sheet);
  }
  std::optional<Table> find_table(std::string_view name, Cell cell) const override {
    return host().find_table(name, cell);
  }
  RowState row_state(std::int32_t sheet, std::int32_t row) const override {
    return host().row_state(sheet, row);
  }
  std::optional<std::string> formula_text(Cell cell) const override {
    return host().formula_text(cell);
  }
  bool is_subtotal(Cell cell) const override { return host().is_subtotal(cell); }
  bool may_spill(const Area& area) const override { return host().may_spill(area); }
  std::optional<std::int32_t> find_linked_sheet(std::string_view book,
                                                std::string_view sheet) const override {
    return host().find_linked_sheet(book, sheet);
  }
  std::optional<Reference> find_linked_name(std::string_view book, std::string_view sheet,
                                            std::string_view name) const override {
    return host().find_linked_name(book, sheet, name);
  }
  std::optional<std::string> file_path() const override { return host().file_path(); }

 private:
  const Resolver& host() const { return host_ != nullptr ? *host_ : none_; }

  const Resolver* host_;
  Resolver none_;
  std::map<Cell, Area, geometry::ReadingOrder> areas_;
};

}  // namespace filldown::engine
