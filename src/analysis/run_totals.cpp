#include <algorithm>
#include <tuple>

#include "filldown/analysis.hpp"

namespace filldown {
namespace {

template <class Item>
void join(std::vector<Item>& items, const std::vector<Item>& others) {
  const auto key = [](const Item& item) {
    const Area& area = item.area;
    return std::tie(area.sheet, area.row, area.column, area.rows, area.columns, item.reason);
  };
  items.insert(items.end(), others.begin(), others.end());
  std::ranges::stable_sort(items, {}, key);
  const auto is_same = [&](const Item& a, const Item& b) { return key(a) == key(b); };
  items.erase(std::unique(items.begin(), items.end(), is_same), items.end());
}

}  // namespace

void RunTotals::add(const RunOutcome& outcome) {
  const auto listed =
      std::span(outcome.unsettled).first(std::min(outcome.unsettled.size(), most_listed));
  add(RunTotals{outcome.scenarios,
                outcome.unsettled.size(),
                {listed.begin(), listed.end()},
                outcome.warnings,
                outcome.obstacles,
                outcome.fallback_reason});
}

void RunTotals::add(const RunTotals& other) {
  scenarios.opencl += other.scenarios.opencl;
  scenarios.cpu += other.scenarios.cpu;
  scenarios.recalculated += other.scenarios.recalculated;

  unsettled += other.unsettled;
  first_unsettled.insert(first_unsettled.end(), other.first_unsettled.begin(),
                         other.first_unsettled.end());
  std::ranges::sort(first_unsettled);
  first_unsettled.resize(std::min(first_unsettled.size(), most_listed));

  join(warnings, other.warnings);
  join(obstacles, other.obstacles);
  if (fallback_reason.empty()) fallback_reason = other.fallback_reason;
}

}  // namespace filldown
