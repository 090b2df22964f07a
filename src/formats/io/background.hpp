#pragma once

#include <future>
#include <utility>

namespace filldown::formats {

/// One step of a pipeline: a task that runs beside its caller. Declare it after all that its tasks
/// use, for its destructor waits.
class Background {
 public:
  /// Waits for the task before. If no thread can be started, `wait` runs the task.
  template <class Task>
  void start(Task task) {
    wait();
    running_ = std::async(std::launch::async | std::launch::deferred, std::move(task));
  }

  /// Throws what the task threw.
  void wait() {
    if (running_.valid()) running_.get();
  }

 private:
  std::future<void> running_;
};

}  // namespace filldown::formats
