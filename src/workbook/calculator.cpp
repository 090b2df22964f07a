#include "workbook/calculator.hpp"

#include <utility>

#include "workbook/dirty.hpp"
#include "workbook/waves.hpp"

namespace filldown::workbook {
namespace {

/// A spill that changes its area changes who reads whom, which takes another pass. Spills whose
/// sizes depend on each other may never settle.
constexpr int max_passes = 64;
/// Edits leave compiled formulas behind. Once those may be the most, all are compiled anew.
constexpr std::size_t spare_formulas = 256;

void warn_of_unsettled_spills(Pass& pass) {
  for (const Node& node : pass.schedule.layout.nodes) {
    if (node.part != Part::dynamic_anchor) continue;
    for_each_cell(node.area, [&](Cell anchor) {
      const Area cell = area_of(anchor);
      if (pass.contents.formulas.filled_area(anchor) != node.filled_by(cell)) {
        pass.warn(cell, "the size of its spill does not settle");
      }
    });
  }
}

}  // namespace

const Schedule& Calculator::schedule(const Engine& engine) {
  if (!schedule_ || contents_.changes.layout) {
    schedule_.reset();
    if (compiler_.size() > 2 * compiled_at_first_ + spare_formulas) compiler_ = {};
    const bool is_first = compiler_.size() == 0;
    schedule_ = make_schedule(find_groups(contents_, engine, compiler_));
    if (is_first) compiled_at_first_ = compiler_.size();
    contents_.changes.layout = false;
  }
  return *schedule_;
}

Report Calculator::recalculate(const Request& request) {
  Report report;
  for (int passes = 1;; ++passes) {
    const Schedule& current = schedule(request.engine);
    if (!is_complete_) report.groups.reserve(current.layout.nodes.size());
    Pass pass(request, contents_, current, take_dirty_cells(current), report);
    is_complete_ = false;
    calculate_in_waves(pass);
    is_complete_ = true;
    if (!contents_.changes.layout) break;
    if (passes < max_passes) continue;
    warn_of_unsettled_spills(pass);
    break;
  }
  const std::vector<Warning>& uncalculable = schedule_->layout.warnings;
  report.warnings.insert(report.warnings.begin(), uncalculable.begin(), uncalculable.end());
  for (const std::string& caveat : contents_.caveats) {
    report.warnings.insert(report.warnings.begin(), {Area{}, "", caveat});
  }
  return report;
}

CellSet Calculator::take_dirty_cells(const Schedule& schedule) {
  const std::vector<Area> changed = std::exchange(contents_.changes.areas, {});
  if (is_complete_) return find_dirty(contents_, schedule, changed);
  CellSet all;
  for (const Node& node : schedule.layout.nodes) all.insert(node.filled);
  return all;
}

}  // namespace filldown::workbook
