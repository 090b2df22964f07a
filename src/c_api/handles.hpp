// The handles that more than one file of the C API looks into.
#pragma once

#include <exception>
#include <vector>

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
