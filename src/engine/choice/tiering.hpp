// Backend::automatic: when a plan's kernels are built, and which route each run of it takes.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "base/lru.hpp"
#include "engine/choice/build_queue.hpp"
#include "engine/choice/ledger.hpp"

namespace filldown::engine {

// Safe across threads. Runs that are too short for any device take no lock.
class Tiering {
 public:
  struct Verdict {
    Choice choice;
    // Of the last build, if it failed.
    opencl::Refusal refusal;
  };

  Tiering(opencl::Runtime& device, const EngineOptions& options);
  ~Tiering();

  // Never waits for the driver, and chooses the device only if all kernels are ready.
  Verdict choose(const Contender& plan, int rows);
  // Learns from a run, and queues a build once one would have been repaid.
  void record(const std::shared_ptr<const Contender>& plan, plan::Target target,
              const Usage& usage);

  // Builds on the calling thread, and says for each plan why its kernels are not ready.
  std::vector<opencl::Refusal> build(const Contenders& plans, const std::atomic<bool>& cancelled);
  // For kernels that were built for Backend::opencl.
  void note_ready(const Contender& plan);

  // As RecentInputs::bytes_to_copy, for the device in use or last used.
  double bytes_to_copy(const plan::StageArguments& arguments);

  // Times the runs, in seconds. It may be replaced before the first.
  std::function<double()> clock;

 private:
  enum class Phase : std::uint8_t { absent, building, ready };

  // What this process knows of one signature.
  struct Kernels {
    Phase phase = Phase::absent;
    opencl::Refusal refusal;
    // As Account::saving.
    double saving = 0;
    plan::Target winner = plan::Target::cpu;
    // By the bit width of the number of rows.
    std::map<int, Timings> timings;
  };

  // These need the lock.
  Kernels& kernels_of(const Contender& plan);
  Timings& timings_of(const Contender& plan, int rows);
  bool is_repaid(const Contender& plan, const Usage& on_cpu);
  void learn_gain(const Contender& plan, int rows);
  void set_ready(const Contender& plan);
  void open_ledger();
  void save_ledger();

  void say(const Contender& plan, std::string_view news) const;

  opencl::Runtime& device_;
  std::function<void(std::string_view)> log_;
  // Until then no plan has anything to look up.
  std::atomic<bool> has_builds_ = false;
  RecentInputs recent_inputs_;
  // That of the ledger's profile.
  std::atomic<std::size_t> lending_unit_ = 0;

  std::mutex mutex_;
  Lru<std::uint64_t, std::shared_ptr<Kernels>> kernels_{4096};
  Ledger ledger_;
  bool is_ledger_open_ = false;
  // In this process: of all plans, and of those whose programs wait on disk.
  double most_saving_ = 0;
  double saving_on_disk_ = 0;
  BuildQueue queue_;
};

}  // namespace filldown::engine
