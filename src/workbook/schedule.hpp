// The order in which a workbook's groups are calculated.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "workbook/layout.hpp"

namespace filldown::workbook {

/// A strongly connected set of groups; nearly always one. Its cells need not form a cycle: a
/// running total reads its own group.
struct Component {
  /// Its place in `Schedule::members`.
  std::int32_t first = 0;
  std::int32_t count = 0;
  /// It reads only components of earlier waves and, if it is fusible, earlier fusible ones.
  std::int32_t wave = 0;
  /// Whether it is worth handing to the engine in one batch with its like.
  bool fusible = false;
  bool reads_itself = false;
};

struct Schedule {
  Layout layout;
  /// By wave, and the fusible ones last in each. Each comes after all that it reads.
  std::vector<Component> components;
  std::vector<const Node*> members;

  std::span<const Node* const> nodes_of(const Component& component) const {
    return std::span(members).subspan(component.first, component.count);
  }
};

Schedule make_schedule(Layout layout);

}  // namespace filldown::workbook
