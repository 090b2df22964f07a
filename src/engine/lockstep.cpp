#include "engine/lockstep.hpp"

#include <algorithm>

#include "engine/by_cell.hpp"
#include "engine/components.hpp"
#include "engine/execution.hpp"
#include "engine/formula.hpp"
#include "engine/geometry.hpp"
#include "plan/shape.hpp"

namespace filldown::engine {
namespace {

// Ordering a span costs the square of this.
constexpr std::size_t most_groups = 256;

int start_of(const Group& group) { return plan::position_of(group.first, group.direction); }

// The positions at which the groups present, or their plans, change.
std::vector<int> cuts_of(const Batch& batch, std::span<const int> groups) {
  std::vector<int> cuts;
  for (const int i : groups) {
    const Group& group = batch.groups[i];
    const int start = start_of(group);
    cuts.insert(cuts.end(), {start, start + group.count});
    for (const int turn : turning_points(group)) {
      if (turn > start && turn < start + group.count) cuts.push_back(turn);
    }
  }
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  return cuts;
}

// Each member after those whose cell in the same row it reads; empty if there is no such order.
std::vector<int> order_within_row(std::span<const Group> members) {
  Edges edges(members.size());
  for (int i = 0; i < std::ssize(members); ++i) {
    const Group cell = part_of(members[i], 0, 1);
    for (int other = 0; other < std::ssize(members); ++other) {
      const Cell at = members[other].first;
      if (std::ranges::any_of(compiled(cell).ast.precedents, [&](const Reference& reference) {
            return reaches(reference, cell, {at.sheet, at.row, at.column, 1, 1});
          })) {
        if (other == i) return {};
        edges[i].push_back(other);
      }
    }
  }
  std::vector<int> order;
  for (const std::vector<int>& component : components_in_order(edges)) {
    if (component.size() > 1) return {};
    order.push_back(component.front());
  }
  return order;
}

std::optional<Ending> run_span(Call& call, Overlay& overlay, const Batch& batch,
                               std::span<const int> groups, int start, int end) {
  std::vector<int> present;
  std::vector<Group> parts;
  std::vector<Area> pending;
  for (const int i : groups) {
    const Group& group = batch.groups[i];
    const int first = std::max(0, start - start_of(group));
    if (first >= group.count) continue;
    pending.push_back(area_of(part_of(group, first, group.count - first)));
    if (start < start_of(group)) continue;
    present.push_back(i);
    parts.push_back(part_of(group, first, end - start));
  }
  if (parts.empty()) return Ending{};

  std::vector<Group> members;
  std::vector<Destination> destinations;
  for (const int k : order_within_row(parts)) {
    const int i = present[k];
    members.push_back(parts[k]);
    destinations.push_back(
        {&batch.results[i], &batch.outcomes[i], start - start_of(batch.groups[i])});
  }
  if (members.empty()) return std::nullopt;

  std::optional<Ending> ending;
  if (std::ranges::all_of(members, starts_on_sheet)) {
    ending = run_plan(call, members, destinations, pending);
  } else if (groups.size() == 1 &&
             std::ranges::none_of(compiled(members[0]).ast.precedents, [&](const Reference& read) {
               return reaches(read, members[0], pending[0]);
             })) {
    ending = run_by_cell(call, members[0], destinations[0]);
  }
  if (ending && ending->is_done()) {
    for (const int i : present) overlay.set_done(i, end - start_of(batch.groups[i]));
  }
  return ending;
}

}  // namespace

std::optional<Ending> run_in_lockstep(Call& call, Overlay& overlay, const Batch& batch,
                                      std::span<const int> groups) {
  const Group& model = batch.groups[groups.front()];
  const auto suits = [&](int i) {
    const Group& group = batch.groups[i];
    return group.direction == model.direction && !compiled(group).may_give_array &&
           compiled(group).ast.dialect == compiled(model).ast.dialect;
  };
  if (groups.size() > most_groups || !std::ranges::all_of(groups, suits)) return std::nullopt;

  const std::vector<int> cuts = cuts_of(batch, groups);
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    const std::optional<Ending> ending =
        run_span(call, overlay, batch, groups, cuts[i - 1], cuts[i]);
    if (!ending || !ending->is_done()) return ending;
  }
  return Ending{};
}

}  // namespace filldown::engine
