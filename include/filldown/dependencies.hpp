// For a host that keeps a whole workbook: cutting its formulas into groups, and finding which cells
// an edit reaches. The engine puts a batch in order by itself.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "filldown/engine.hpp"

namespace filldown {

/// Whether a block of cells that share a formula is better calculated as columns or as rows. Safe
/// across threads.
FILLDOWN_API Direction better_direction(const Formula& formula, const Area& block);

/// A host's volatile function counts as random. Safe across threads.
FILLDOWN_API bool draws_random_numbers(const Formula& formula);
/// Whether it computes which cells it reads, as INDIRECT and OFFSET do. Safe across threads.
FILLDOWN_API bool finds_cells(const Formula& formula);

/// `count` cells of a group, from its `first`.
struct GroupSpan {
  std::int32_t group = 0;
  std::int32_t first = 0;
  std::int32_t count = 0;

  friend constexpr bool operator==(const GroupSpan&, const GroupSpan&) = default;
};

/// What names what among some groups, which share no cell. It goes by `Formula::references`, so
/// volatile formulas are the host's to add. Immutable, and safe across threads.
class FILLDOWN_API Dependencies {
 public:
  /// Copies the groups.
  explicit Dependencies(std::span<const Group> groups);
  Dependencies(Dependencies&&) noexcept;
  Dependencies& operator=(Dependencies&&) noexcept;
  ~Dependencies();

  /// The cells that lie in `changed` or read it, directly or not, in order of group. It may add
  /// some of groups that read each other. The work follows the number of groups, not of cells.
  std::vector<GroupSpan> reached_from(std::span<const Area> changed) const;

  struct State;  // Opaque.

 private:
  std::unique_ptr<const State> state_;
};

/// The other cells of `groups` that really read one in `areas`, directly or not: through INDIRECT
/// too, but not in a branch that is not taken, or in a part of a range that a lookup passes over.
/// `cells` hold the groups' results from this recalculation. It goes cell by cell, so pass only the
/// groups that may be reached. They share no cell. Safe across threads.
FILLDOWN_API std::vector<Area> find_readers(std::span<const Group> groups,
                                            std::span<const Area> areas, const Cells& cells,
                                            const Recalculation& recalculation = {});

}  // namespace filldown
