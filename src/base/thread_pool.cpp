#include "base/thread_pool.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace filldown {
namespace {

int usable_cores() {
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) == 0) return CPU_COUNT(&set);
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

// The steps of a recalculation follow each other more quickly than a sleeping thread wakes.
template <class Condition>
void spin_briefly_until(Condition condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (!condition() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

// Work that is open to a host's threads, which may come for it after it has gone.
class Loan {
 public:
  explicit Loan(const std::function<void()>& work) : work_(&work) {}

  void help() {
    std::unique_lock lock(mutex_);
    const std::function<void()>* const work = work_;
    if (work == nullptr) return;
    ++active_;
    lock.unlock();
    attempt(*work);
    lock.lock();
    if (--active_ == 0) finished_.notify_all();
  }

  void attempt(const std::function<void()>& action) {
    try {
      action();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  void close() {
    std::unique_lock lock(mutex_);
    work_ = nullptr;
    finished_.wait(lock, [&] { return active_ == 0; });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable finished_;
  const std::function<void()>* work_;
  int active_ = 0;
  std::exception_ptr failure_;
};

void borrow_threads(const Executor& executor, int helpers, const std::function<void()>& work) {
  const auto loan = std::make_shared<Loan>(work);
  loan->attempt([&] {
    for (int i = 0; i < helpers; ++i) executor([loan] { loan->help(); });
    work();
  });
  loan->close();
}

}  // namespace

class ThreadPool::Crew {
 public:
  explicit Crew(int workers) {
    threads_.reserve(static_cast<std::size_t>(workers));
    try {
      for (int i = 0; i < workers; ++i) threads_.emplace_back([this] { serve(); });
    } catch (const std::exception&) {
      // For want of threads or of memory. Fewer threads give the same results.
    }
  }

  ~Crew() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    offered_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  bool is_inherited() const { return process_ != getpid(); }

  void together(int helpers, const std::function<void()>& work) {
    Offer offer{work, helpers};
    {
      const std::lock_guard lock(mutex_);
      offers_.push_back(&offer);
      has_offers_ = true;
    }
    offered_.notify_all();
    perform(offer);

    std::unique_lock lock(mutex_);
    withdraw(offer);
    lock.unlock();
    const auto all_done = [&] { return offer.active == 0; };
    spin_briefly_until(all_done);
    lock.lock();
    finished_.wait(lock, all_done);
    if (offer.failure) std::rethrow_exception(offer.failure);
  }

 private:
  struct Offer {
    const std::function<void()>& work;
    int places;
    std::atomic<int> active = 0;
    std::exception_ptr failure = nullptr;
  };

  void withdraw(Offer& offer) {
    std::erase(offers_, &offer);
    has_offers_ = !offers_.empty();
  }

  void perform(Offer& offer) {
    try {
      offer.work();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!offer.failure) offer.failure = std::current_exception();
    }
  }

  void serve() {
    for (;;) {
      spin_briefly_until([&] { return has_offers_.load(); });
      std::unique_lock lock(mutex_);
      offered_.wait(lock, [&] { return stopping_ || !offers_.empty(); });
      if (stopping_) return;
      Offer& offer = *offers_.front();
      ++offer.active;
      if (--offer.places == 0) withdraw(offer);
      lock.unlock();
      perform(offer);
      lock.lock();
      --offer.active;
      finished_.notify_all();
    }
  }

  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable finished_;
  std::vector<Offer*> offers_;
  std::atomic<bool> has_offers_ = false;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

ThreadPool::ThreadPool(int threads, Executor executor)
    : size_(threads > 0 ? std::min(threads, 1024) : usable_cores()),
      executor_(std::move(executor)) {}

// A crew inherited through fork has no threads to join, and its mutex may be held: it is abandoned.
ThreadPool::~ThreadPool() {
  Crew* crew = crew_;
  if (crew != nullptr && !crew->is_inherited()) delete crew;
}

ThreadPool::Crew& ThreadPool::crew() {
  Crew* current = crew_;
  if (current != nullptr && !current->is_inherited()) return *current;
  auto fresh = std::make_unique<Crew>(size_ - 1);
  return crew_.compare_exchange_strong(current, fresh.get()) ? *fresh.release() : *current;
}

void ThreadPool::together(int threads, const std::function<void()>& work) {
  const int helpers = std::min(threads, size_) - 1;
  if (helpers > 0 && executor_) {
    borrow_threads(executor_, helpers, work);
  } else if (helpers > 0) {
    crew().together(helpers, work);
  } else {
    work();
  }
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  together(static_cast<int>(std::min<std::size_t>(count, size_)), [&] {
    for (std::size_t i = next++; i < count; i = next++) task(i);
  });
}

}  // namespace filldown
