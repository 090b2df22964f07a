#pragma once

#include <atomic>
#include <map>

#include "base/columns.hpp"
#include "base/lru.hpp"
#include "base/thread_pool.hpp"
#include "engine/api/jobs.hpp"
#include "engine/batch/plan_cache.hpp"
#include "engine/choice/tiering.hpp"
#include "eval/memory.hpp"
#include "filldown/engine.hpp"
#include "functions/user_functions.hpp"
#include "index/index.hpp"
#include "opencl/runtime.hpp"
#include "text/text_space.hpp"

namespace filldown {

namespace engine {
// By the version of all that they were built from, and weighed in bytes.
using IndexCache = Lru<Version, std::shared_ptr<const index::Index>>;
}  // namespace engine

struct Engine::State {
  explicit State(const EngineOptions& options)
      : index_budget(options.index_bytes),
        threads(options.threads, options.executor),
        device(options, threads),
        tiering(device, options),
        jobs(options.executor) {}

  const std::size_t index_budget;
  const functions::Registry& registry = functions::Registry::of();
  functions::UserFunctions user_functions;
  ThreadPool threads;
  BufferPool buffers;
  TextFactCache text_facts;
  engine::IndexCache indexes{index_budget};
  engine::PlanCache plans;
  // The batches whose kernels Backend::opencl has built together.
  Lru<Version, bool> prepared{256};
  opencl::Runtime device;
  engine::Tiering tiering;
  // Last, so that running jobs end before anything that they use.
  engine::Jobs jobs;
};

namespace engine {

class Tracer;

// A plan that a batch would run, with the outcomes of its members.
struct Rehearsed {
  std::shared_ptr<const Plan> plan;
  std::vector<Outcome*> outcomes;
  int rows = 0;
};

// How the caller of a batch follows it. Each may be null.
struct Watch {
  const std::atomic<bool>* cancelled = nullptr;
  std::atomic<std::int64_t>* ended_cells = nullptr;
  // If set, it takes the batch's plans, and nothing is calculated.
  std::vector<Rehearsed>* rehearsal = nullptr;
  Tracer* tracer = nullptr;
  const Progress* progress = nullptr;
};

// What the groups of one batch share. Making one allocates nothing.
struct Call {
  Engine::State& engine;
  // With the batch's own results laid over the host's.
  const Cells& cells;
  TextSpace& texts;
  const Recalculation& recalculation;
  Watch watch = {};
  // Null for Backend::reference.
  eval::Memories* memories = nullptr;
  // Indexes by the positions of their ranges, for cells that have no version.
  IndexCache indexes{engine.index_budget};

  bool is_cancelled() const { return watch.cancelled != nullptr && *watch.cancelled; }
};

// The place of a group's results, from one of its cells on.
struct Destination {
  Results* results;
  Outcome* outcome;
  int first = 0;
  // As plan::Member::is_stored.
  bool is_stored = true;

  double* numbers() const { return results->numbers.data() + first; }
  Tag* tags() const { return results->tags.data() + first; }
};

inline void set_fallback(Outcome& outcome, const opencl::Refusal& refusal) {
  outcome.backend = Backend::cpu;
  outcome.backend_reason = BackendReason::fallback;
  outcome.fallback_reason = refusal.reason;
  outcome.build_log = refusal.build_log;
}

// How a piece of a batch ended.
struct Ending {
  Status status = Status::done;
  Area area = {};

  bool is_done() const { return status == Status::done; }
};

}  // namespace engine
}  // namespace filldown
