#include "engine/sequence.hpp"

#include <algorithm>

#include "engine/by_cell.hpp"
#include "engine/components.hpp"
#include "engine/formula.hpp"
#include "engine/geometry.hpp"
#include "engine/lockstep.hpp"
#include "plan/shape.hpp"

namespace filldown::engine {
namespace {

// The evaluator calculates about this many cells in the time that it takes to make a plan.
constexpr int most_cells_unplanned = 48;
// Each member is a stream through memory, and two arguments of a kernel.
constexpr std::size_t most_fused = 16;
// Longer groups gain from one plan only if they share cells. Otherwise their streams just compete.
constexpr int most_cells_fused_apart = 16'384;

Edges dependencies(const Overlay& overlay, const Batch& batch) {
  Edges edges(batch.groups.size());
  for (int i = 0; i < batch.size(); ++i) {
    const Group& group = batch.groups[i];
    if (group.count == 0) continue;
    for (const Reference& reference : compiled(group).ast.precedents) {
      Area area = plan::swept_area(reference, group.first, group.direction, group.count);
      do {
        overlay.groups_in(area, edges[i]);
      } while (++area.sheet <= reference.last_sheet);
    }
    std::ranges::sort(edges[i]);
    edges[i].erase(std::unique(edges[i].begin(), edges[i].end()), edges[i].end());
  }
  return edges;
}

// Whether `next` is level with `member`, and reads it only in the same row, if at all.
bool can_follow(const Group& member, const Group& next) {
  const Direction direction = next.direction;
  if (member.direction != direction || member.count != next.count ||
      plan::position_of(member.first, direction) != plan::position_of(next.first, direction) ||
      compiled(member).ast.dialect != compiled(next).ast.dialect) {
    return false;
  }
  return std::ranges::all_of(compiled(next).ast.precedents, [&](const Reference& r) {
    constexpr Coordinate own = {0, true};
    const bool is_level = direction == Direction::down ? r.top == own && r.bottom == own
                                                       : r.left == own && r.right == own;
    return is_level || !reaches(r, next, area_of(member));
  });
}

// Whether `next` reads the cells of `member`, or some that it reads.
bool shares_cells(const Group& member, const Group& next) {
  return std::ranges::any_of(compiled(next).ast.precedents, [&](const Reference& r) {
    const auto is_shared = [&](const Reference& theirs) {
      return reaches(r, next,
                     plan::swept_area(theirs, member.first, member.direction, member.count));
    };
    return reaches(r, next, area_of(member)) ||
           std::ranges::any_of(compiled(member).ast.precedents, is_shared);
  });
}

class Sequence {
 public:
  Sequence(Call& call, Overlay& overlay, const Batch& batch)
      : call_(call), overlay_(overlay), batch_(batch), edges_(dependencies(overlay, batch)) {}

  void run() {
    for (const std::vector<int>& component : components_in_order(edges_)) {
      const int first = component.front();
      const bool is_cyclic =
          component.size() > 1 || std::ranges::binary_search(edges_[first], first);
      if (is_cyclic || !can_fuse(first)) flush();
      if (is_cyclic || !is_fusible(first)) {
        run_unit(component, is_cyclic);
      } else {
        fused_.push_back(first);
      }
    }
    flush();
  }

 private:
  bool is_fusible(int group) const {
    return wants_plan(batch_.groups[group], call_.recalculation.backend) &&
           !compiled(batch_.groups[group]).is_dynamic && !reads_failure({&group, 1});
  }

  bool can_fuse(int next) const {
    const Group& group = batch_.groups[next];
    const auto follows = [&](int member) { return can_follow(batch_.groups[member], group); };
    const auto shares = [&](int member) { return shares_cells(batch_.groups[member], group); };
    return is_fusible(next) && fused_.size() < most_fused && std::ranges::all_of(fused_, follows) &&
           (group.count <= most_cells_fused_apart || std::ranges::any_of(fused_, shares));
  }

  bool reads_failure(std::span<const int> groups) const {
    return std::ranges::any_of(groups, [&](int group) {
      return std::ranges::any_of(
          edges_[group], [&](int other) { return batch_.outcomes[other].status != Status::done; });
    });
  }

  void flush() {
    const std::optional<Ending> ending =
        fused_.size() > 1 ? run_in_lockstep(call_, overlay_, batch_, fused_) : std::nullopt;
    if (ending) {
      finish(fused_, *ending);
    } else {
      for (const int group : fused_) run_unit({&group, 1}, false);
    }
    fused_.clear();
  }

  void run_unit(std::span<const int> groups, bool is_cyclic) {
    if (call_.is_cancelled()) return finish(groups, {Status::cancelled});
    if (reads_failure(groups)) return finish(groups, {Status::skipped});
    // An earlier group may have drawn on some cells through INDIRECT or OFFSET.
    for (const int group : groups) restart(group);

    std::optional<Ending> ending;
    const int first = groups.front();
    if (std::ranges::any_of(groups, [&](int group) {
          return wants_plan(batch_.groups[group], call_.recalculation.backend);
        })) {
      ending = run_in_lockstep(call_, overlay_, batch_, groups);
    }
    if (!ending && !is_cyclic) {
      restart(first);
      ending = run_by_cell(call_, batch_.groups[first],
                           {&batch_.results[first], &batch_.outcomes[first]});
    }
    if (ending && ending->status == Status::needs_cells && overlay_.first_pending(ending->area)) {
      for (const int group : groups) restart(group);
      ending.reset();
    }
    finish(groups, ending ? *ending : run_in_cell_order(call_, overlay_, batch_, groups));
  }

  void restart(int group) {
    overlay_.set_done(group, 0);
    batch_.results[group].arrays.clear();
    if (Outcome& outcome = batch_.outcomes[group]; outcome.backend == Backend::opencl) {
      outcome.backend = Backend::cpu;
      outcome.backend_reason = BackendReason::no_kernel;
    }
  }

  void finish(std::span<const int> groups, const Ending& ending) {
    // The id of a computed text holds for this call alone.
    const bool ids_last = call_.texts.size() == call_.texts.host_size();
    for (const int group : groups) {
      batch_.outcomes[group].status = ending.status;
      batch_.outcomes[group].area = ending.area;
      if (auto* ended = call_.watch.ended_cells) *ended += batch_.groups[group].count;
      overlay_.set_done(group, ending.is_done() ? batch_.groups[group].count : 0);
      if (ending.is_done() && ids_last) overlay_.set_version(group, batch_.results[group].version);
    }
  }

  Call& call_;
  Overlay& overlay_;
  const Batch& batch_;
  Edges edges_;
  // Groups that are ready, and wait for others to share their plan.
  std::vector<int> fused_;
};

}  // namespace

bool wants_plan(const Group& group, Backend backend) {
  const Formula::Compiled& formula = compiled(group);
  if (backend == Backend::reference || formula.may_give_array || group.count == 0) return false;
  return backend == Backend::opencl || !formula.is_light || group.count > most_cells_unplanned;
}

void run_in_sequence(Call& call, Overlay& overlay, const Batch& batch) {
  Sequence(call, overlay, batch).run();
}

}  // namespace filldown::engine
