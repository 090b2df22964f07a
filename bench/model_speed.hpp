#pragma once

#include "bench/command_line.hpp"

namespace filldown::bench {

/// Checks the first scenarios of each model against a recalculation, and then times them all.
ExitStatus time_models(const Arguments& args);

}  // namespace filldown::bench
