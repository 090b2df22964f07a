// `--set` and `--spill`.
#pragma once

#include "arguments.hpp"
#include "filldown/workbook.hpp"

namespace filldown::cli {

/// Stops at the first edit that is refused, and prints why.
Exit apply_edits(Workbook& book, const Arguments& arguments);

}  // namespace filldown::cli
