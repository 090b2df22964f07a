#include "c_api/edge.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <system_error>

#include "filldown/engine.hpp"

namespace filldown::c_api {
namespace {

// Above any struct that there will be, and below most values that were never set.
constexpr std::size_t most_struct_bytes = 4096;

filldown_status status_of(Diagnostic::Cause cause) {
  switch (cause) {
    case Diagnostic::Cause::malformed: return FILLDOWN_MALFORMED;
    case Diagnostic::Cause::unknown_function: return FILLDOWN_UNKNOWN_FUNCTION;
    case Diagnostic::Cause::argument_count: return FILLDOWN_ARGUMENT_COUNT;
    case Diagnostic::Cause::unsupported: return FILLDOWN_UNSUPPORTED;
    case Diagnostic::Cause::limit: return FILLDOWN_LIMIT;
    case Diagnostic::Cause::system: return FILLDOWN_SYSTEM;
  }
  return FILLDOWN_INTERNAL;
}

std::size_t stated_size(const void* theirs, std::string_view subject) {
  std::size_t size = 0;
  std::memcpy(&size, theirs, sizeof size);
  if (size == 0 || size % sizeof size != 0 || size > most_struct_bytes) {
    refuse(subject, "needs its sizeof in its field size");
  }
  return size;
}

filldown_status report(filldown_diagnostic** diagnostic, filldown_status status,
                       const char* message, std::size_t position = 0) noexcept {
  try {
    if (diagnostic != nullptr) *diagnostic = new filldown_diagnostic{status, message, position};
  } catch (const std::bad_alloc&) {
    // The status still tells what happened.
  }
  return status;
}

}  // namespace

Failure::Failure(const Diagnostic& why)
    : diagnostic{status_of(why.cause), why.message, why.position}, refusal(why) {}

void refuse(std::string_view subject, std::string_view fault) {
  throw Failure(filldown_diagnostic{.message = std::string(subject).append(" ").append(fault)});
}

filldown_status report_exception(filldown_diagnostic** diagnostic) noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    const filldown_diagnostic& why = failure.diagnostic;
    return report(diagnostic, why.status, failure.what(), why.position);
  } catch (const OverBudget& refusal) {
    return report(diagnostic, FILLDOWN_OUT_OF_MEMORY, refusal.what());
  } catch (const std::bad_alloc&) {
    return report(diagnostic, FILLDOWN_OUT_OF_MEMORY, "out of memory");
  } catch (const std::system_error& error) {
    return report(diagnostic, FILLDOWN_SYSTEM, error.what());
  } catch (const std::exception& error) {
    return report(diagnostic, FILLDOWN_INTERNAL, error.what());
  } catch (...) {
    return report(diagnostic, FILLDOWN_INTERNAL, "an unknown exception");
  }
}

void read_sized(const void* theirs, void* ours, std::size_t our_size, std::string_view subject) {
  const std::span bytes(static_cast<const char*>(theirs), stated_size(theirs, subject));
  const std::size_t known = std::min(bytes.size(), our_size);
  if (std::ranges::any_of(bytes.subspan(known), [](char byte) { return byte != 0; })) {
    refuse(subject, "sets a field that this release of the library does not have");
  }
  std::memcpy(ours, theirs, known);
}

void write_sized(const void* ours, std::size_t our_size, void* theirs, std::string_view subject) {
  const std::size_t size = stated_size(theirs, subject);
  std::memset(theirs, 0, size);
  std::memcpy(theirs, ours, std::min(size, our_size));
  std::memcpy(theirs, &size, sizeof size);
}

}  // namespace filldown::c_api

const char* filldown_diagnostic_message(const filldown_diagnostic* diagnostic) {
  return diagnostic != nullptr ? diagnostic->message.c_str() : "";
}

size_t filldown_diagnostic_position(const filldown_diagnostic* diagnostic) {
  return diagnostic != nullptr ? diagnostic->position : 0;
}

void filldown_diagnostic_free(filldown_diagnostic* diagnostic) { delete diagnostic; }
