// Compiling a batch as a model, and running scenarios.

#include "filldown/model.hpp"

#include "c_api/handles.hpp"
#include "c_api/host.hpp"
#include "c_api/values.hpp"

using namespace filldown;
using namespace filldown::c_api;

struct filldown_model {
  std::shared_ptr<const HostCells> cells;
  CompiledModel model;
};

struct filldown_run {
  // The texts of the outcome may be theirs.
  std::shared_ptr<const HostCells> cells;
  RunOutcome outcome;
};

namespace {

std::vector<Area> areas_of(const filldown_area* first, std::size_t count,
                           std::string_view subject) {
  std::vector<Area> areas;
  for (const filldown_area& area : elements(first, count, subject)) areas.push_back(from_c(area));
  return areas;
}

}  // namespace

filldown_status filldown_compile_model(filldown_engine* engine, const filldown_batch* batch,
                                       const filldown_cells* cells,
                                       const filldown_model_options* options,
                                       filldown_model** model, filldown_diagnostic** diagnostic) {
  return guarded(diagnostic, [&] {
    required(model, "the place for the model") = nullptr;
    const filldown_model_options x = copy_in(options, "filldown_model_options");
    const auto host = std::make_shared<const HostCells>(cells);
    CompiledModel compiled =
        taken(required(engine, "the engine")
                  .engine.compile_model(required(batch, "the batch").groups, *host,
                                        areas_of(x.inputs, x.input_count, "the array of inputs"),
                                        areas_of(x.outputs, x.output_count, "the array of outputs"),
                                        {recalculation_of(x.recalculation)}));
    *model = new filldown_model{host, std::move(compiled)};
  });
}

void filldown_model_free(filldown_model* model) { delete model; }

filldown_status filldown_model_run(const filldown_model* model, const filldown_scenarios* scenarios,
                                   filldown_run** run, filldown_diagnostic** diagnostic) {
  return guarded(diagnostic, [&] {
    if (run != nullptr) *run = nullptr;
    const filldown_scenarios x = copy_in(scenarios, "filldown_scenarios");
    if (x.reserved != 0) refuse("filldown_scenarios", "sets its reserved field");
    std::vector<InputColumn> inputs;
    for (const auto& [numbers, tags] : elements(x.inputs, x.input_count, "the array of inputs")) {
      inputs.push_back({elements(numbers, x.count, "an input's array of numbers"),
                        {reinterpret_cast<const Tag*>(tags), tags != nullptr ? x.count : 0}});
    }
    std::vector<Results> results;
    for (const auto& [numbers, tags] :
         elements(x.outputs, x.output_count, "the array of outputs")) {
      results.push_back(
          {elements(numbers, x.count, "an output's array of numbers"),
           elements(reinterpret_cast<Tag*>(tags), x.count, "an output's array of tags")});
    }
    const HostTexts texts(x.texts);
    RunOutcome outcome =
        taken(required(model, "the model")
                  .model.run(inputs, results, {x.first, x.count, x.seed, &texts, x.threads}));
    if (run != nullptr) *run = new filldown_run{model->cells, std::move(outcome)};
  });
}

void filldown_run_free(filldown_run* run) { delete run; }

filldown_status filldown_run_outcome_of(const filldown_run* run, filldown_run_outcome* outcome,
                                        filldown_diagnostic** diagnostic) {
  return guarded(diagnostic, [&] {
    const RunOutcome& ours = required(run, "the run").outcome;
    filldown_run_outcome theirs = {.on_opencl = ours.scenarios.opencl,
                                   .on_cpu = ours.scenarios.cpu,
                                   .recalculated = ours.scenarios.recalculated,
                                   .unsettled = ours.unsettled.data(),
                                   .unsettled_count = ours.unsettled.size(),
                                   .fallback_reason = to_c(ours.fallback_reason),
                                   .obstacle_reason = to_c("")};
    if (!ours.obstacles.empty()) {
      theirs.obstacle_reason = to_c(ours.obstacles.front().reason);
      theirs.obstacle = to_c(ours.obstacles.front().area);
    }
    copy_out(theirs, outcome, "filldown_run_outcome");
  });
}

filldown_text filldown_run_text(const filldown_run* run, uint64_t id) {
  if (run == nullptr || id >= run->outcome.texts->size()) return to_c("");
  return to_c(run->outcome.texts->text(static_cast<std::uint32_t>(id)));
}
