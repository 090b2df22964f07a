#include "opencl/exit_guard.hpp"

#include <unistd.h>

#include <atomic>

namespace filldown::opencl {
namespace {

// An exit belongs to the process, so this cannot belong to an engine.
struct Gate {
  std::atomic<bool> is_closed = false;
  std::atomic<int> guards = 0;
  // Where the first guard was made. A forked child inherits the count, and not the threads.
  std::atomic<pid_t> process = 0;
};

constinit Gate gate;

struct Closer {
  ~Closer() {
    gate.is_closed = true;
    if (gate.process != getpid()) return;
    for (int count = gate.guards; count > 0; count = gate.guards) gate.guards.wait(count);
  }
};

[[maybe_unused]] const bool is_armed = [] {
  // Another thread, which can load this library too, may end long before the process.
  if (gettid() != getpid()) return false;
  thread_local const Closer closer;
  return true;
}();

}  // namespace

ExitGuard::ExitGuard() {
  pid_t none = 0;
  gate.process.compare_exchange_strong(none, getpid());
  ++gate.guards;
}

ExitGuard::~ExitGuard() {
  --gate.guards;
  gate.guards.notify_all();
}

bool ExitGuard::is_exiting() const { return gate.is_closed; }

}  // namespace filldown::opencl
