#include "opencl/runtime.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <optional>

#include "opencl/exit_guard.hpp"
#include "opencl/hash.hpp"
#include "opencl/launch.hpp"
#include "opencl/probe.hpp"
#include "opencl/trust.hpp"

namespace filldown::opencl {
namespace {

constexpr std::size_t remembered_stages = 1024;
constexpr std::size_t remembered_programs = 256;

constexpr const char* stopped = "it was cancelled";

// What is made of a stage before the driver sees it.
struct Translation {
  Kernel kernel;
  Recipe recipe;
};

// A stage on its way to a launch. Only `refusal` is set if it has no kernel.
struct Candidate {
  std::shared_ptr<const Expected<Translation>> translation;
  std::shared_ptr<Executable> executable;
  Refusal refusal;

  const Kernel& kernel() const { return (**translation).kernel; }
};

Shape shape_for(const DeviceFacts& device) {
  return device.is_cpu ? Shape::block_per_item : Shape::row_per_item;
}

Expected<Translation> translate(const plan::Stage& stage, const DeviceFacts& device) {
  Expected<Kernel> kernel = generate_kernel(stage, shape_for(device), Library::embedded());
  if (!kernel) return kernel.diagnostic();
  const std::size_t parameters = 1 + kernel->arrays.size();
  if (parameters > device.max_pointer_parameters) {
    return Diagnostic{Diagnostic::Cause::limit, "it needs " + std::to_string(parameters) +
                                                    " parameters, and the device takes " +
                                                    std::to_string(device.max_pointer_parameters)};
  }
  const Expected<std::string> source = Library::embedded().link(kernel->text);
  if (!source) return source.diagnostic();
  Recipe recipe(device, kernel->name, *source);
  return Translation{*std::move(kernel), std::move(recipe)};
}

// Text that stays a comment even if somebody compiles it. A line that ended in a backslash, or in
// the trigraph for one, would swallow the next, so the comment is followed by an empty line.
std::string as_comment(std::string_view text) {
  std::string comment = "// ";
  for (const char c : text) {
    if (c == '\n') {
      comment += "\n// ";
    } else {
      comment += static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? ' ' : c;
    }
  }
  return comment + "\n\n";
}

}  // namespace

struct Runtime::State {
  explicit State(const EngineOptions& options)
      : folder(cache_folder(options.cache_dir)),
        budget(options.device_bytes),
        trust(options),
        programs({folder, "programs", options.cache_bytes}, remembered_programs) {}

  // Opens the best device that will open. The members above `is_open` never change afterwards.
  void start() {
    const std::scoped_lock lock(start_mutex);
    if (std::exchange(is_started, true)) return;
    for (const DeviceFacts& facts : find_devices()) {
      DeviceInfo& info = devices.emplace_back(facts.info);
      if (info.problem.empty()) info.problem = trust.objection_to(facts);
      if (is_open || !info.problem.empty()) continue;
      info.problem = device.open(facts, budget).reason;
      is_open = info.selected = info.problem.empty();
    }
  }

  // Starts the driver and tests the device, if nobody has.
  Refusal admit_device() {
    if (driver_is_inherited()) return {forked};
    start();
    if (is_open) return trust.admit(device.facts);
    if (devices.empty()) return {"no OpenCL device was found"};
    return {devices.front().name + " cannot be used: " + devices.front().problem};
  }

  std::shared_ptr<const Expected<Translation>> translation_of(const plan::Stage& stage) {
    const auto fresh = [&] {
      return std::make_shared<const Expected<Translation>>(translate(stage, device.facts));
    };
    if (stage.identity == 0) return fresh();
    return translations.use(stage.identity,
                            [&](const auto& kept) { return kept ? kept : fresh(); });
  }

  // Waits for no build.
  Candidate candidate_for(const plan::Stage& stage) {
    auto translation = translation_of(stage);
    if (!*translation) {
      return {.refusal = {"the formula has no kernel: " + translation->diagnostic().message}};
    }
    std::shared_ptr<Executable> executable = programs.find((**translation).recipe);
    return {std::move(translation), std::move(executable)};
  }

  // Leaves each candidate ready for a launch, or with a refusal.
  void prepare(std::span<Candidate* const> candidates) {
    std::vector<Wanted> wanted;
    for (const Candidate* candidate : candidates) {
      if (candidate->kernel().has_user_code) continue;
      wanted.push_back({candidate->executable.get(), candidate->kernel().text});
    }
    programs.build_together(std::move(wanted), device);
    for (Candidate* candidate : candidates) {
      Executable& executable = *candidate->executable;
      candidate->refusal = programs.make_ready(executable, device);
      if (candidate->refusal) continue;
      candidate->refusal = warm_up(device, executable, candidate->kernel());
    }
    // Only now does the program's binary hold all that the driver compiled for its kernels.
    for (const Candidate* candidate : candidates) {
      if (!candidate->refusal) programs.note_launch(*candidate->executable);
    }
  }

  const std::string folder;
  const std::optional<std::uint64_t> budget;
  Trust trust;

  std::mutex start_mutex;
  bool is_started = false;
  State* abandoned_before = nullptr;
  std::vector<DeviceInfo> devices;
  Device device;
  std::atomic<bool> is_open = false;

  Lru<const Expected<Translation>> translations{remembered_stages};
  ProgramCache programs;
};

Runtime::Runtime(const EngineOptions& options) : state_(std::make_unique<State>(options)) {}

Runtime::~Runtime() {
  // Releasing a handle calls the driver, which a forked child lacks, and whose statics may be gone
  // at exit. The state is then left to the process's end, in a list that leak checkers can see.
  if (!state_->is_started || !(driver_is_inherited() || ExitGuard().is_exiting())) return;
  static constinit std::atomic<State*> abandoned = nullptr;
  State* const state = state_.release();
  state->abandoned_before = abandoned.exchange(state);
}

Refusal Runtime::run(const plan::Stage& stage, const plan::StageArguments& arguments,
                     Version texts) {
  State& state = *state_;
  if (Refusal refusal = state.admit_device()) return refusal;

  const Candidate candidate = state.candidate_for(stage);
  if (candidate.refusal) return candidate.refusal;
  const Kernel& kernel = candidate.kernel();
  const std::shared_ptr<Executable>& executable = candidate.executable;
  if (Refusal refusal = state.programs.make_ready(*executable, state.device)) return refusal;

  // A driver may put off some of its compiling until the first launch.
  std::optional<DriverScope> scope;
  if (!executable->has_run) scope.emplace();
  if (Refusal refusal = launch(state.device, *executable, {kernel, stage, arguments, texts})) {
    state.trust.note_failure(state.device, refusal);
    return refusal;
  }
  if (arguments.rows > 0) state.programs.note_launch(*executable);
  return {};
}

void Runtime::forget_residents() { state_->device.must_forget = true; }

std::vector<Refusal> Runtime::prepare(std::span<const plan::Stage* const> stages,
                                      const std::atomic<bool>& cancelled) {
  const auto refuse_all = [&](const Refusal& refusal) {
    return std::vector(stages.size(), refusal);
  };
  const ExitGuard guard;
  const auto must_stop = [&] { return cancelled || guard.is_exiting(); };
  if (stages.empty() || must_stop()) return refuse_all({stopped});
  State& state = *state_;
  if (const Refusal refusal = state.admit_device()) return refuse_all(refusal);

  std::vector<Candidate> candidates;
  for (const plan::Stage* stage : stages) candidates.push_back(state.candidate_for(*stage));
  // Stages that share a kernel take one place in a program.
  std::map<const Executable*, Candidate*> firsts;
  std::vector<Candidate*> missing;
  for (Candidate& candidate : candidates) {
    const bool is_first = firsts.emplace(candidate.executable.get(), &candidate).second;
    if (!is_first || candidate.refusal || candidate.executable->has_run) continue;
    candidate.refusal = {stopped};
    missing.push_back(&candidate);
  }
  for (std::span rest(missing); !rest.empty() && !must_stop();) {
    const std::size_t count = std::min(rest.size(), kernels_per_program);
    state.prepare(rest.first(count));
    rest = rest.subspan(count);
  }

  std::vector<Refusal> refusals;
  for (const Candidate& candidate : candidates) {
    const Executable* executable = candidate.executable.get();
    refusals.push_back(executable != nullptr ? firsts[executable]->refusal : candidate.refusal);
  }
  return refusals;
}

bool Runtime::is_ready(const plan::Stage& stage) {
  if (!state_->is_open || driver_is_inherited()) return false;
  const Candidate candidate = state_->candidate_for(stage);
  return !candidate.refusal && candidate.executable->has_run;
}

std::optional<Overheads> Runtime::measure(const plan::Stage& stage) {
  const ExitGuard guard;
  if (guard.is_exiting() || !state_->is_open || driver_is_inherited()) return std::nullopt;
  const Candidate candidate = state_->candidate_for(stage);
  if (candidate.refusal || !candidate.executable->has_run) return std::nullopt;
  return measure_overheads(state_->device, *candidate.executable, candidate.kernel());
}

std::uint64_t Runtime::device_identity() const {
  return state_->is_open ? hash_of(state_->device.facts.fingerprint) | 1 : 0;
}

std::optional<std::string> Runtime::load_note(std::string_view key) const {
  return state_->programs.store().load(key);
}

void Runtime::save_note(std::string_view key, std::string_view note) const {
  state_->programs.store().save(key, note);
}

std::string Runtime::source(const plan::Stage& stage) const {
  const Shape shape = state_->is_open ? shape_for(state_->device.facts) : Shape::row_per_item;
  const Expected<Kernel> kernel = generate_kernel(stage, shape, Library::embedded());
  const Expected<std::string> program =
      kernel ? Library::embedded().link(kernel->text) : kernel.diagnostic();
  return as_comment(stage.title) +
         (program ? *program : as_comment("No kernel: " + program.diagnostic().message));
}

std::vector<DeviceInfo> Runtime::devices() {
  if (driver_is_inherited()) return {};
  state_->start();
  std::vector<DeviceInfo> devices = state_->devices;
  for (DeviceInfo& device : devices) {
    if (device.selected) device.problem = state_->trust.complaint();
    device.selected = device.selected && device.problem.empty();
  }
  return devices;
}

Counters Runtime::counters() const {
  Counters counters = state_->programs.counters();
  counters.kernel_launches = state_->device.launches;
  counters.uploaded_bytes = state_->device.uploaded_bytes;
  counters.downloaded_bytes = state_->device.downloaded_bytes;
  return counters;
}

CacheUsage Runtime::cache_usage() const {
  CacheUsage usage = {state_->folder};
  state_->programs.store().add_usage(usage);
  state_->trust.records().add_usage(usage);
  return usage;
}

void Runtime::clear_cache() const {
  state_->programs.store().clear();
  state_->trust.records().clear();
}

}  // namespace filldown::opencl
