#include <algorithm>
#include <map>

#include "engine/api/formula.hpp"
#include "engine/state.hpp"
#include "model/state.hpp"

namespace filldown {

ModelExplanation CompiledModel::explain() const {
  const std::optional<model::Lanes>& lanes = state_->lanes;
  ModelExplanation explanation = {.obstacles =
                                      lanes ? lanes->obstacles : state_->request.options.obstacles};
  std::string& plan = explanation.plan;
  if (!lanes || !lanes->obstacles.empty()) {
    plan = "each scenario is recalculated\n";
    return explanation;
  }
  const auto is_work = [](const plan::Step& step) { return !step.operands.empty(); };
  const auto count = [&](const char* what, auto number) {
    if (number > 0) plan += what + (": " + std::to_string(number)) + "\n";
  };
  plan = "scenarios run side by side\n";
  count("cells that may vary", state_->slice->vertex_count());
  count("steps", std::ranges::count_if(lanes->stage.steps, is_work));
  count("iterated cycles", lanes->cycles.size());
  const model::Slice& slice = *state_->slice;
  std::map<int, Area> by_group;
  for (const model::HostTask& task : lanes->tasks) {
    const Area own = geometry::own_area(task.cell);
    Area& all = by_group.try_emplace(slice.group_of(slice.find(task.cell.first)->vertex), own)
                    .first->second;
    all = geometry::hull(all, own);
  }
  for (const auto& [group, area] : by_group) {
    const syntax::Ast& ast = engine::compiled(slice.groups()[group]).ast;
    explanation.host_cells.push_back(
        {area, "=" + to_text(ast, ast.root, geometry::first_cell(area))});
  }
  if (lanes->stage.fits_device) {
    explanation.source = state_->request.engine.device.source(lanes->stage);
  } else {
    plan += "no kernel: " + lanes->unfit_for_device + "\n";
  }
  return explanation;
}

}  // namespace filldown
