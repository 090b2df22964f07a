#pragma once

#include <sys/types.h>

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/choice/contender.hpp"

namespace filldown::engine {

// Hands plans to `build` on a thread of its own, those that have gathered meanwhile together. The
// thread lives only while there is work. Safe across threads.
class BuildQueue {
 public:
  explicit BuildQueue(std::function<void(const Contenders&)> build) : build_(std::move(build)) {}
  ~BuildQueue() { stop(); }

  // False if no thread could be started.
  bool push(std::shared_ptr<const Contender> plan);
  // Waits for the round in progress, and drops the plans after it. That round is never dropped, or
  // a short process would queue the same build in every run and finish it in none.
  void stop();

  // Whether this process was forked after a push. Then no other member but `stop` may be called,
  // and whatever `build` locks may be locked for good.
  bool is_inherited() const;

 private:
  void serve();

  std::function<void(const Contenders&)> build_;
  std::atomic<pid_t> process_ = 0;
  std::mutex mutex_;
  std::deque<std::shared_ptr<const Contender>> waiting_;
  bool is_serving_ = false;
  bool is_stopping_ = false;
  std::unique_ptr<std::thread> thread_;
};

}  // namespace filldown::engine
