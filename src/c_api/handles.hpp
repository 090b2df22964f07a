// The handles that more than one file of the C API looks into.
#pragma once

#include <exception>
#include <optional>
#include <vector>

#include "c_api/host.hpp"
#include "filldown/engine.hpp"
#include "filldown/filldown.h"

struct filldown_engine {
  filldown::Engine engine;
};

struct filldown_tokens {
  filldown::Tokens tokens;
  // The first failure since the tokens were last cleared.
  std::exception_ptr failure;

  const filldown::Tokens& checked() const {
    if (failure) std::rethrow_exception(failure);
    return tokens;
  }
};

struct filldown_formula {
  filldown::Formula formula;
  std::vector<filldown_reference> references;
};

// A batch owns its job, so that no order of frees can leave one writing to freed memory.
struct filldown_batch {
  std::vector<filldown::Group> groups;
  std::vector<filldown::Results> results;
  // Empty until a run has ended.
  std::vector<filldown::Outcome> outcomes;
  bool is_in_job = false;
  std::optional<filldown::c_api::HostCells> cells;
  // Last, so that it ends first. It stays after a wait, for another thread may be watching it.
  std::optional<filldown::Job> job;

  void forget_run() {
    job.reset();
    is_in_job = false;
    outcomes.clear();
  }
};
