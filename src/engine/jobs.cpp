#include "engine/jobs.hpp"

#include <future>

#include "engine/batch.hpp"

namespace filldown {

struct Job::State {
  void stop() {
    cancelled = true;
    if (finished.valid()) finished.wait();
  }

  std::vector<Group> groups;
  std::vector<Outcome> outcomes;
  std::atomic<bool> cancelled = false;
  std::shared_future<void> finished;
};

Job::Job(std::shared_ptr<State> state) : state_(std::move(state)) {}
Job::Job(Job&&) noexcept = default;

Job& Job::operator=(Job&& other) noexcept {
  if (state_ && state_ != other.state_) state_->stop();
  state_ = std::move(other.state_);
  return *this;
}

Job::~Job() {
  if (state_) state_->stop();
}

std::span<const Outcome> Job::wait() {
  state_->finished.get();
  return state_->outcomes;
}

void Job::cancel() { state_->cancelled = true; }

namespace engine {

Jobs::~Jobs() {
  for (const std::weak_ptr<Job::State>& job : jobs_) {
    if (const std::shared_ptr<Job::State> running = job.lock()) running->stop();
  }
}

std::shared_ptr<Job::State> Jobs::start(Engine::State& engine, std::span<const Group> groups,
                                        const Cells& cells, std::span<Results> results,
                                        const Recalculation& recalculation) {
  auto job = std::make_shared<Job::State>();
  job->groups.assign(groups.begin(), groups.end());
  job->outcomes.resize(groups.size());
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(jobs_, [](const auto& other) { return other.expired(); });
    jobs_.push_back(job);
  }
  job->finished =
      std::async(std::launch::async, [&engine, &cells, results, recalculation, &state = *job] {
        run_batch(engine, {state.groups, results, state.outcomes}, cells, recalculation,
                  &state.cancelled);
      });
  return job;
}

}  // namespace engine
}  // namespace filldown
