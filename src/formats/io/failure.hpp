// How the file code reports bad input.
#pragma once

#include <cerrno>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "filldown/diagnostic.hpp"

namespace filldown::formats {

/// The result of a step that gives no value: empty if the step succeeded.
using Failure = std::optional<Diagnostic>;

inline Diagnostic damaged(const std::string& detail) {
  return {Diagnostic::Cause::malformed, "the file is damaged: " + detail};
}

inline Diagnostic unsupported(std::string message) {
  return {Diagnostic::Cause::unsupported, std::move(message)};
}

inline Diagnostic past_limit(std::string message) {
  return {Diagnostic::Cause::limit, std::move(message)};
}

/// Describes `errno`, after a system call that failed while trying to do `action`.
inline Diagnostic system_failure(const char* action, int number = errno) {
  const std::error_code error(number, std::generic_category());
  return {Diagnostic::Cause::system, std::string("cannot ") + action + ": " + error.message()};
}

}  // namespace filldown::formats
