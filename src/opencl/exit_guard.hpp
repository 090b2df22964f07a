#pragma once

namespace filldown::opencl {

// Held by a thread that calls a driver while nobody waits for it.
//
// An engine with static lifetime is destroyed after the statics of the driver's compiler, which
// were made later, so its destructor would wait for a build whose compiler is gone. The main
// thread's thread-local objects are destroyed before any static, and one of them waits for all
// guards.
class ExitGuard {
 public:
  ExitGuard();
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();

  // If so, the driver must be left alone.
  bool is_exiting() const;
};

}  // namespace filldown::opencl
