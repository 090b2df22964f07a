#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "filldown/engine.hpp"

namespace filldown::engine {

// The batches that run in the background. Destroying it cancels them and waits. Safe across
// threads.
class Jobs {
 public:
  ~Jobs();

  std::shared_ptr<Job::State> start(Engine::State& engine, std::span<const Group> groups,
                                    const Cells& cells, std::span<Results> results,
                                    const Recalculation& recalculation);

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<Job::State>> jobs_;
};

}  // namespace filldown::engine
