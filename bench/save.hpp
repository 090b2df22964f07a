#pragma once

#include <string>

#include "bench/batch.hpp"

namespace filldown::bench {

/// Calculates a batch, and writes its first sheet with tabs between the cells, so that other
/// programs can be given the same data. Row 1 is replaced by the columns' letters. False on
/// failure.
[[nodiscard]] bool save(const Batch& batch, const std::string& path);

}  // namespace filldown::bench
