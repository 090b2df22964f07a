#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

namespace filldown {

// As EngineOptions::executor.
using Executor = std::function<void(std::function<void()>)>;

// The engine's CPU threads, started when they are first wanted. Safe across threads, and for use
// from within its own work. A forked child starts threads of its own.
class ThreadPool {
 public:
  // `threads` counts the caller. 0 means one for each core that the process may use.
  // With an executor, the pool borrows its threads and starts none.
  explicit ThreadPool(int threads, Executor executor = nullptr);
  ~ThreadPool();

  int size() const { return size_; }

  // Calls `work` on this thread and, at the same time, on any of `threads - 1` others that come
  // free before that call returns. So `work` must share out its job itself. Waits for all calls,
  // and rethrows the first exception.
  void together(int threads, const std::function<void()>& work);

  // Calls `task` with each of 0 to `count - 1`, in any order and on any threads.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task);

 private:
  class Crew;
  Crew& crew();

  int size_;
  Executor executor_;
  std::atomic<Crew*> crew_ = nullptr;  // Owned.
};

}  // namespace filldown
