#include <algorithm>
#include <tuple>

#include "filldown/analysis.hpp"

namespace filldown {

void RunTotals::add(const RunOutcome& outcome) {
  const auto listed =
      std::span(outcome.unsettled).first(std::min(outcome.unsettled.size(), most_listed));
  add(RunTotals{outcome.scenarios,
                outcome.unsettled.size(),
                {listed.begin(), listed.end()},
                outcome.warnings});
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

  const auto key = [](const Warning& warning) {
    const Area& area = warning.area;
    return std::tie(area.sheet, area.row, area.column, area.rows, area.columns, warning.result,
                    warning.reason);
  };
  warnings.insert(warnings.end(), other.warnings.begin(), other.warnings.end());
  std::ranges::sort(warnings, {}, key);
  const auto is_same = [&](const Warning& a, const Warning& b) { return key(a) == key(b); };
  warnings.erase(std::unique(warnings.begin(), warnings.end(), is_same), warnings.end());
}

}  // namespace filldown
