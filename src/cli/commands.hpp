// Each command prints its own results and errors.
#pragma once

#include "arguments.hpp"

namespace filldown::cli {

Exit run_recalc(const Arguments& arguments);
Exit run_scenarios(const Arguments& arguments);
Exit run_simulate(const Arguments& arguments);
Exit run_solve(const Arguments& arguments);
Exit run_describe(const Arguments& arguments);
Exit run_check(const Arguments& arguments);
Exit run_explain(const Arguments& arguments);
Exit run_eval(const Arguments& arguments);
Exit run_devices(const Arguments& arguments);
Exit run_cache(const Arguments& arguments);
Exit run_functions(const Arguments& arguments);

}  // namespace filldown::cli
