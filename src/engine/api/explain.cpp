#include "engine/api/explain.hpp"

#include <algorithm>

#include "engine/api/formula.hpp"
#include "engine/batch/batch.hpp"
#include "engine/batch/execution.hpp"
#include "plan/ir/describe.hpp"
#include "plan/ir/reads.hpp"
#include "plan/lower/scans.hpp"

namespace filldown::engine {
namespace {

Explanation by_cell(const Group& group, std::string_view why, bool is_walked = false) {
  const syntax::Ast& ast = compiled(group).ast;
  return {.plan = "the general evaluator, a cell at a time: " + std::string(why) + "\n",
          .quadratic = group.count > 1 && plan::scans_for_each_cell(ast, ast.root, group.first,
                                                                    group.direction, is_walked)};
}

}  // namespace

Explanation explain(const opencl::Runtime& device, const Group& group, const Cells& cells) {
  if (const std::string_view fault = fault_in(group); !fault.empty()) return {std::string(fault)};
  if (group.count == 0) return {"no cells"};
  if (compiled(group).may_give_array) return by_cell(group, "the result may be an array");
  if (!starts_on_sheet(group)) return by_cell(group, "a reference lies off the sheet");

  const std::shared_ptr<const Plan> plan =
      make_plan({&group, 1}, reads_only_numbers(cells, {&group, 1}));
  const Area own = order::own_area(group);
  const auto is_own = [&](const Reference& read) { return order::reaches(read, own, own); };
  if (std::ranges::any_of(plan->reads(), is_own) || !plan::can_run(plan->graph())) {
    return by_cell(group, "it reads its own cells in a way that no plan covers", true);
  }

  Explanation explanation = {.plan = plan::describe(plan->graph()),
                             .quadratic = group.count > 1 && plan::is_quadratic(plan->graph())};
  for (const plan::Task& task : plan->route(plan::Target::device).tasks) {
    const auto* stage = std::get_if<plan::StageTask>(&task);
    if (stage != nullptr && stage->stage.fits_device)
      explanation.source += device.source(stage->stage);
  }
  return explanation;
}

}  // namespace filldown::engine
