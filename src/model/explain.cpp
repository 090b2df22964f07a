#include <algorithm>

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
  for (const model::HostTask& task : lanes->tasks) {
    const syntax::Ast& ast = engine::compiled(task.cell).ast;
    explanation.host_cells.push_back(
        {geometry::own_area(task.cell), "=" + to_text(ast, ast.root, task.cell.first)});
  }
  if (lanes->stage.fits_device) {
    explanation.source = state_->request.engine.device.source(lanes->stage);
  } else {
    plan += "no kernel: " + lanes->unfit_for_device + "\n";
  }
  return explanation;
}

}  // namespace filldown
