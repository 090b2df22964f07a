#include "bench/measure.hpp"

#include "bench/check.hpp"
#include "bench/heap.hpp"

namespace filldown::bench {
namespace {

std::string describe_stop(const Outcome& outcome) {
  if (outcome.status == Status::cycle) return "a formula depends on itself";
  return outcome.message.empty() ? "a group was not calculated" : outcome.message;
}

// Fills in all of a measurement but the memory.
Measurement time_batch(Batch& batch, Output& output, const MeasureOptions& options) {
  Measurement result;
  Engine engine(options.engine);
  std::vector<Outcome> outcomes;
  const auto call_on = [&](Backend backend) {
    outcomes = engine.evaluate(batch.groups, batch.book, output.results(), {.backend = backend});
  };
  const auto call = [&] { call_on(options.backend); };

  result.cold = seconds_of(call);
  if (options.backend == Backend::automatic) {
    // This waits for the programs, so that the choice is made with all of them built.
    call_on(Backend::opencl);
    call();
  }
  for (const Outcome& outcome : outcomes) {
    if (outcome.status != Status::done && outcome.status != Status::skipped) {
      return {.failure = describe_stop(outcome)};
    }
  }
  if (auto mismatch = find_mismatch(batch, output.results())) return {.failure = *mismatch};

  result.warm = time_repeatedly(call, options.seconds);
  std::size_t on_device = 0;
  for (std::size_t g = 0; g < outcomes.size(); ++g) {
    if (outcomes[g].backend == Backend::opencl) on_device += batch.groups[g].count;
    if (result.fallback_reason.empty()) result.fallback_reason = outcomes[g].fallback_reason;
  }
  result.opencl_share = static_cast<double>(on_device) / static_cast<double>(batch.cells);

  if (options.time_cached) {
    batch.book.set_versioned(true);
    result.cached = time_repeatedly(call, options.seconds);
    batch.book.set_versioned(false);
    if (auto mismatch = find_mismatch(batch, output.results())) {
      return {.failure = "with cached indexes, " + *mismatch};
    }
  }
  return result;
}

}  // namespace

Measurement measure(Batch& batch, const MeasureOptions& options) {
  Output output(batch);
  Measurement result = time_batch(batch, output, options);
  if (!result.failure.empty()) return result;

  // Last, so that programs come from the disk and the compiler's own memory does not count.
  Engine engine(options.engine);
  result.peak_bytes = peak_heap_bytes([&] {
    engine.evaluate(batch.groups, batch.book, output.results(), {.backend = options.backend});
  });
  return result;
}

}  // namespace filldown::bench
