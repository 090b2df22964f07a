#include "engine/api/precompile.hpp"

#include <algorithm>

#include "engine/batch/batch.hpp"

namespace filldown::engine {
namespace {

void report(const Rehearsed& rehearsed, const opencl::Refusal& refusal, JobData& job) {
  for (const plan::Task& task : rehearsed.plan->route(plan::Target::device).tasks) {
    const auto* stage = std::get_if<plan::StageTask>(&task);
    if (stage == nullptr) continue;
    for (const int member : stage->members) {
      Outcome& outcome = *rehearsed.outcomes[member];
      job.ended_cells += rehearsed.rows;
      if (refusal && job.cancelled) {
        outcome.status = Status::cancelled;
      } else if (refusal) {
        set_fallback(outcome, refusal);
      } else if (stage->stage.fits_device && outcome.fallback_reason.empty()) {
        outcome.backend = Backend::opencl;
        outcome.backend_reason = BackendReason::requested;
      }
    }
  }
}

void build(Tiering& tiering, std::span<const Rehearsed> rest, JobData& job) {
  while (!rest.empty()) {
    // About one program, so that progress moves.
    const auto round =
        rest.first(std::min<std::size_t>(rest.size(), opencl::most_kernels_of_a_program));
    rest = rest.subspan(round.size());
    Contenders plans;
    for (const Rehearsed& one : round) plans.push_back(one.plan);
    const std::vector<opencl::Refusal> refusals = tiering.build(plans, job.cancelled);
    for (std::size_t i = 0; i < round.size(); ++i) report(round[i], refusals[i], job);
  }
}

}  // namespace

std::shared_ptr<Job::State> precompile(Engine::State& engine, std::span<const Group> groups,
                                       const Cells& cells) {
  auto data = std::make_unique<JobData>(groups);
  auto task = [&engine, plans = rehearse(engine, {data->groups, {}, data->outcomes}, cells,
                                         Backend::automatic)](JobData& job) {
    build(engine.tiering, plans, job);
  };
  return engine.jobs.start(std::move(data), std::move(task));
}

}  // namespace filldown::engine
