// Checking and timing one batch on one back end.
#pragma once

#include <cstdint>
#include <string>

#include "bench/batch.hpp"
#include "bench/timing.hpp"

namespace filldown::bench {

struct Measurement {
  /// Why there are no figures: a group was not calculated, or a result was wrong.
  std::string failure;
  std::string fallback_reason;
  /// The first call on a new engine, in seconds. It builds or loads programs.
  double cold = 0;
  /// From host columns to host results, with transfers and index builds.
  Timing warm;
  /// With versioned columns, whose indexes and uploads the engine may keep.
  Timing cached;
  double opencl_share = 0;
  /// The heap's rise during the first call on a new engine.
  std::int64_t peak_bytes = 0;
};

struct MeasureOptions {
  EngineOptions engine;
  Backend backend = Backend::automatic;
  /// Each timing repeats its call for about this long.
  double seconds = 0.4;
  bool time_cached = true;
};

Measurement measure(Batch& batch, const MeasureOptions& options);

}  // namespace filldown::bench
