#include "filldown/engine.hpp"

#include <limits>

#include "engine/api/explain.hpp"
#include "engine/api/formula.hpp"
#include "engine/api/precompile.hpp"
#include "engine/api/trace.hpp"
#include "engine/batch/batch.hpp"
#include "engine/state.hpp"

namespace filldown {

OverBudget::OverBudget(Cell cell, std::string_view address, std::uint64_t memory_bytes)
    : cell_(cell) {
  const bool is_round = memory_bytes % (1U << 20U) == 0;
  message_ = std::make_shared<const std::string>(
      std::string(address) +
      " takes the arrays and texts of the recalculation past their budget of " +
      (is_round ? std::to_string(memory_bytes >> 20U) + " MiB"
                : std::to_string(memory_bytes) + " bytes"));
}

const char* OverBudget::what() const noexcept { return message_->c_str(); }

Engine::Engine(const EngineOptions& options) : state_(std::make_unique<State>(options)) {}
Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Expected<Formula> Engine::compile(std::span<const Token> tokens,
                                  const CompileOptions& options) const {
  return FormulaAccess::compile(tokens, options, state_->registry, state_->user_functions);
}

Job Engine::submit(std::span<const Group> groups, const Cells& cells, std::span<Results> results,
                   const Recalculation& recalculation) {
  const auto task = [&state = *state_, &cells, results, recalculation](engine::JobData& job) {
    engine::run_batch(state, {job.groups, results, job.outcomes}, cells, recalculation,
                      {&job.cancelled, &job.ended_cells});
  };
  return Job(state_->jobs.start(std::make_unique<engine::JobData>(groups), task));
}

Job Engine::precompile(std::span<const Group> groups, const Cells& cells) {
  return Job(engine::precompile(*state_, groups, cells));
}

std::vector<Outcome> Engine::evaluate(std::span<const Group> groups, const Cells& cells,
                                      std::span<Results> results,
                                      const Recalculation& recalculation,
                                      const Progress& progress) {
  std::vector<Outcome> outcomes(groups.size());
  engine::run_batch(*state_, {groups, results, outcomes}, cells, recalculation,
                    {.progress = progress ? &progress : nullptr});
  return outcomes;
}

Outcome Engine::evaluate(const Group& group, const Cells& cells, Results& results,
                         const Recalculation& recalculation) {
  Outcome outcome;
  engine::run_batch(*state_, {{&group, 1}, {&results, 1}, {&outcome, 1}}, cells, recalculation);
  return outcome;
}

Explanation Engine::explain(const Group& group, const Cells& cells) {
  return engine::explain(state_->device, group, cells);
}

Expected<std::vector<TracedStep>> Engine::trace(const Group& group, std::int32_t index,
                                                const Cells& cells,
                                                const Recalculation& recalculation) {
  return engine::trace(*state_, group, index, cells, recalculation);
}

std::shared_ptr<void> Engine::allocate_elements(std::size_t count, std::size_t size) {
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / size) throw std::bad_alloc();
  const std::size_t bytes = std::max<std::size_t>(count * size, 1);
  std::shared_ptr<void> locked = state_->device.allocate(bytes);
  if (!locked) locked = state_->buffers.take<std::byte>(bytes);
  return locked;
}

std::vector<DeviceInfo> Engine::devices() { return state_->device.devices(); }

Expected<DeviceSpeeds> Engine::measure_device() { return state_->device.measure(); }

Counters Engine::counters() const { return state_->device.counters(); }

CacheUsage Engine::cache_usage() const { return state_->device.cache_usage(); }

void Engine::clear_cache() { state_->device.clear_cache(); }

}  // namespace filldown
