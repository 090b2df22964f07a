#include "engine/choice/tiering.hpp"

#include <algorithm>
#include <bit>
#include <chrono>

namespace filldown::engine {
namespace {

using plan::Target;

// Prices, in seconds of saving. With less work than the first, a process would be over before its
// driver had started, and the disk is left alone.
constexpr double ledger_price = 0.02;
constexpr double load_price = 0.01;
// Several times the cost, because a process may end before it gains anything.
constexpr double driver_price = 0.25;
constexpr double first_build_price = 1;
constexpr double least_build_price = 0.1;

// Above zero, so that enough work gives a slow device another chance.
constexpr double least_kernel_gain = 0.02;
constexpr double least_device_gain = 0.1;

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void move_towards(double& average, double sample) { average += (sample - average) / 4; }

bool is_chosen_gpu(const DeviceInfo& device) { return device.selected && device.is_gpu; }

int size_class(int rows) { return std::bit_width(static_cast<unsigned>(rows)); }

std::uint64_t signature_of(const Contender& plan) {
  if (plan.signature == 0) plan.signature = engine::signature_of(plan.cpu_stages());
  return plan.signature;
}

}  // namespace

Tiering::Tiering(opencl::Runtime& device, const EngineOptions& options)
    : clock(steady_seconds),
      device_(device),
      log_(options.log),
      queue_([this](const Contenders& plans) { build(plans, false); }) {}

Tiering::~Tiering() {
  queue_.stop();
  if (!queue_.is_inherited()) save_ledger();
}

Tiering::Verdict Tiering::choose(const Contender& plan, int rows) {
  if (!has_builds_ || rows <= plan.quick_rows) return {};
  if (queue_.is_inherited()) return {{.reason = BackendReason::fallback}, {opencl::forked}};

  std::unique_lock lock(mutex_);
  Kernels& kernels = kernels_of(plan);
  if (kernels.phase == Phase::building) return {{.reason = BackendReason::building}};
  if (kernels.refusal) return {{.reason = BackendReason::fallback}, kernels.refusal};
  if (kernels.phase == Phase::absent) return {};
  const Choice choice = timings_of(plan, rows).choose(rows, ledger_.profile().overheads);
  const bool moves = choice.reason == BackendReason::faster &&
                     std::exchange(kernels.winner, choice.target) != choice.target;
  lock.unlock();

  if (moves) say(plan, choice.target == Target::cpu ? "moves to the CPU" : "moves to the device");
  const auto is_ready = [&](const plan::Stage* stage) { return device_.is_ready(*stage); };
  if (choice.target == Target::cpu || std::ranges::all_of(plan.kernel_stages(), is_ready)) {
    return {choice};
  }
  // Newer programs have pushed its own out of memory.
  lock.lock();
  kernels_of(plan).phase = Phase::absent;
  return {};
}

void Tiering::record(const std::shared_ptr<const Contender>& plan, Target target,
                     const Usage& usage) {
  if (target == Target::cpu) {
    const bool is_quick = usage.kernel_seconds <= least_launch_seconds;
    if (is_quick != (usage.rows <= plan->quick_rows)) plan->quick_rows = is_quick ? usage.rows : 0;
    if (is_quick) return;
  }
  if (queue_.is_inherited()) return;

  const std::scoped_lock lock(mutex_);
  timings_of(*plan, usage.rows).add(target, usage);
  Kernels& kernels = kernels_of(*plan);
  if (kernels.phase == Phase::ready) {
    learn_gain(*plan, usage.rows);
  } else if (kernels.phase == Phase::absent && is_repaid(*plan, usage) && queue_.push(plan)) {
    kernels.phase = Phase::building;
    has_builds_ = true;
  }
}

bool Tiering::is_repaid(const Contender& plan, const Usage& on_cpu) {
  const bool is_open = device_.device_identity() != 0;
  const double most = most_saving(on_cpu, ledger_.profile().overheads);
  if (most <= 0) return false;
  most_saving_ += most;
  if (most_saving_ >= ledger_price) open_ledger();

  const DeviceProfile profile = ledger_.profile();
  Account& account = ledger_.account(signature_of(plan));
  const bool is_on_disk = account.device != 0 && account.device == profile.device;
  const double saving = most * (is_on_disk && account.gain > 0 ? account.gain : profile.gain);
  if (!is_on_disk) {
    account.saving += saving;
    const double least_price = is_open ? least_build_price : first_build_price;
    return account.saving >= std::max(profile.build_seconds, least_price);
  }
  // Each process loads a program anew, so only its own work counts.
  saving_on_disk_ += saving;
  return (kernels_of(plan).saving += saving) >= load_price &&
         (is_open || saving_on_disk_ >= driver_price);
}

void Tiering::learn_gain(const Contender& plan, int rows) {
  const Timings& timings = timings_of(plan, rows);
  if (!timings.has_both()) return;
  DeviceProfile& profile = ledger_.profile();
  const Usage on_cpu = timings.expected(Target::cpu, rows, profile.overheads);
  const Usage on_device = timings.expected(Target::device, rows, profile.overheads);
  const double most = std::max(most_saving(on_cpu, profile.overheads), least_launch_seconds);
  const double gain = (on_cpu.seconds - on_device.seconds) / most;

  Account& account = ledger_.account(signature_of(plan));
  if (account.gain == 0) move_towards(profile.gain, std::clamp(gain, least_device_gain, 1.0));
  account.gain = std::clamp(gain, least_kernel_gain, 1.0);
  account.on_cpu = on_cpu;
  account.on_device = on_device;
}

std::vector<opencl::Refusal> Tiering::build(const Contenders& plans,
                                            const std::atomic<bool>& cancelled) {
  if (queue_.is_inherited()) return std::vector(plans.size(), opencl::Refusal{opencl::forked});
  std::vector<const plan::Stage*> stages;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    for (const plan::Stage* stage : plans[i]->kernel_stages()) {
      // A driver for CPUs does not vectorise a kernel that has loops.
      if (!stage->is_model || std::ranges::any_of(device_.devices(), is_chosen_gpu)) {
        stages.push_back(stage);
      }
    }
    owners.resize(stages.size(), i);
  }
  const std::uint64_t built = device_.counters().programs_built;
  const double start = steady_seconds();
  const std::vector<opencl::Refusal> by_stage = device_.prepare(stages, &cancelled);
  const double seconds = steady_seconds() - start;

  std::vector<opencl::Refusal> refusals(plans.size());
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (by_stage[i]) refusals[owners[i]] = by_stage[i];
  }
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (std::ranges::count(owners, i) == 0) refusals[i] = {"the formula has no kernel"};
    say(*plans[i], refusals[i] ? "stays on the CPU: " + refusals[i].reason : "has its kernels");
  }

  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (!refusals[i]) {
      set_ready(*plans[i]);
    } else if (!cancelled) {
      // A fault may pass, so as much work again pays for another try.
      kernels_of(*plans[i]) = {.refusal = refusals[i]};
      ledger_.account(signature_of(*plans[i])) = {.signature = signature_of(*plans[i])};
      has_builds_ = true;
    }
  }
  if (device_.counters().programs_built > built) {
    move_towards(ledger_.profile().build_seconds, seconds / static_cast<double>(plans.size()));
  }
  save_ledger();
  return refusals;
}

double Tiering::bytes_to_copy(const plan::StageArguments& arguments) {
  return recent_inputs_.bytes_to_copy(arguments, {.lending_unit = lending_unit_});
}

void Tiering::note_ready(const Contender& plan) {
  if (queue_.is_inherited()) return;
  const std::scoped_lock lock(mutex_);
  if (kernels_of(plan).phase != Phase::ready) set_ready(plan);
}

void Tiering::set_ready(const Contender& plan) {
  open_ledger();
  Kernels& kernels = kernels_of(plan);
  kernels.phase = Phase::ready;
  kernels.refusal = {};
  kernels.saving = 0;
  has_builds_ = true;

  Account& account = ledger_.account(signature_of(plan));
  if (account.device != ledger_.profile().device) {
    account = {account.signature, account.used, 0, ledger_.profile().device};
  }
  // An earlier run tells which route to time first.
  const int rows = account.on_cpu.rows;
  if (rows > 0 && !kernels.timings.contains(size_class(rows))) {
    timings_of(plan, rows).add(Target::cpu, account.on_cpu);
    timings_of(plan, rows).add(Target::device, account.on_device);
  }
}

Tiering::Kernels& Tiering::kernels_of(const Contender& plan) {
  const std::uint64_t signature = signature_of(plan);
  const std::shared_ptr<Kernels> known = kernels_.find(signature);
  return known ? *known : *kernels_.keep(signature, std::make_shared<Kernels>());
}

Timings& Tiering::timings_of(const Contender& plan, int rows) {
  return kernels_of(plan).timings[size_class(rows)];
}

void Tiering::open_ledger() {
  if (!std::exchange(is_ledger_open_, true)) {
    ledger_.merge(device_.load_note(Ledger::key).value_or(""), true);
  }
  if (const std::uint64_t identity = device_.device_identity()) ledger_.use_device(identity);
  if (const auto overheads = device_.overheads()) ledger_.profile().overheads = *overheads;
  lending_unit_ = ledger_.profile().overheads.lending_unit;
}

void Tiering::save_ledger() {
  if (!is_ledger_open_) return;
  ledger_.merge(device_.load_note(Ledger::key).value_or(""), false);
  device_.save_note(Ledger::key, ledger_.bytes());
}

void Tiering::say(const Contender& plan, std::string_view news) const {
  if (!log_) return;
  std::string line = plan.title();
  line.append(" ").append(news);
  std::ranges::replace(line, '\n', ' ');
  log_(line);
}

}  // namespace filldown::engine
