#include "engine/choice/build_queue.hpp"

#include <unistd.h>

#include <system_error>
#include <tuple>

namespace filldown::engine {
namespace {

// A small program, which bounds the wait in `stop`.
constexpr std::size_t plans_per_round = 8;

}  // namespace

bool BuildQueue::push(std::shared_ptr<const Contender> plan) {
  process_ = getpid();
  const std::scoped_lock lock(mutex_);
  if (!is_serving_) {
    if (thread_) thread_->join();
    thread_.reset();
    try {
      thread_ = std::make_unique<std::thread>([this] { serve(); });
    } catch (const std::system_error&) {
      return false;
    }
    is_serving_ = true;
  }
  waiting_.push_back(std::move(plan));
  return true;
}

void BuildQueue::stop() {
  if (is_inherited()) {
    // There is no thread behind it to join.
    std::ignore = thread_.release();
    return;
  }
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  const std::unique_ptr<std::thread> thread = std::move(thread_);
  lock.unlock();
  if (thread) thread->join();
}

bool BuildQueue::is_inherited() const {
  const pid_t process = process_;
  return process != 0 && process != getpid();
}

void BuildQueue::serve() {
  std::unique_lock lock(mutex_);
  do {
    const auto end = waiting_.begin() + std::ptrdiff_t(std::min(waiting_.size(), plans_per_round));
    try {
      const Contenders round(waiting_.begin(), end);
      waiting_.erase(waiting_.begin(), end);
      lock.unlock();
      build_(round);
    } catch (const std::bad_alloc&) {
      // Nobody waits for these kernels, and the CPU carries on without them.
      if (lock) break;
    }
    lock.lock();
  } while (!waiting_.empty() && !is_stopping_);
  is_serving_ = false;
}

}  // namespace filldown::engine
