// The edge between C and C++. Inside it a failure is an exception; outside, a status.
#pragma once

#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "filldown/diagnostic.hpp"
#include "filldown/filldown.h"

struct filldown_diagnostic {
  filldown_status status = FILLDOWN_INVALID;
  std::string message;
  std::size_t position = 0;
};

namespace filldown::c_api {

struct Failure : std::exception {
  explicit Failure(filldown_diagnostic why) : diagnostic(std::move(why)) {}
  explicit Failure(const Diagnostic& why);
  const char* what() const noexcept override { return diagnostic.message.c_str(); }

  filldown_diagnostic diagnostic;
  // As the C++ API gave it, if it came from there.
  std::optional<Diagnostic> refusal;
};

// Throws FILLDOWN_INVALID, as "<subject> <fault>".
[[noreturn]] void refuse(std::string_view subject, std::string_view fault);

// Inside a handler.
filldown_status report_exception(filldown_diagnostic** diagnostic) noexcept;

template <class Body>
filldown_status guarded(filldown_diagnostic** diagnostic, Body body) noexcept {
  if (diagnostic != nullptr) *diagnostic = nullptr;
  try {
    body();
    return FILLDOWN_OK;
  } catch (...) {
    return report_exception(diagnostic);
  }
}

template <class T>
T taken(Expected<T> expected) {
  if (!expected) throw Failure(expected.diagnostic());
  return *std::move(expected);
}

template <class T>
T& required(T* pointer, std::string_view subject) {
  if (pointer == nullptr) refuse(subject, "is null");
  return *pointer;
}

template <class T>
std::span<T> elements(T* first, std::size_t count, std::string_view subject) {
  if (count == 0) return {};
  return {&required(first, subject), count};
}

// The C constants have the values of the C++ enumerators.
template <class Enum>
Enum enumerator(std::int32_t value, Enum last, std::string_view subject) {
  if (value < 0 || value > static_cast<int>(last)) refuse(subject, "is of no known kind");
  return static_cast<Enum>(value);
}

// A struct that starts with its size may be from an earlier release, and shorter, or from a later
// one. Then the fields that are unknown here must have their defaults.
void read_sized(const void* theirs, void* ours, std::size_t our_size, std::string_view subject);
void write_sized(const void* ours, std::size_t our_size, void* theirs, std::string_view subject);

template <class Sized>
Sized copy_in(const Sized* theirs, std::string_view subject) {
  Sized ours = {};
  if (theirs != nullptr) read_sized(theirs, &ours, sizeof ours, subject);
  return ours;
}

template <class Sized>
void copy_out(const Sized& ours, Sized* theirs, std::string_view subject) {
  write_sized(&ours, sizeof ours, &required(theirs, subject), subject);
}

}  // namespace filldown::c_api
