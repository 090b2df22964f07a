// Compiling formulas and calculating groups of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "filldown/cells.hpp"
#include "filldown/diagnostic.hpp"
#include "filldown/dialect.hpp"
#include "filldown/limits.hpp"
#include "filldown/tokens.hpp"
#include "filldown/value.hpp"

namespace filldown {

struct UserFunction;
struct Defined;
struct ModelOptions;
class CompiledModel;

struct CompileOptions {
  Dialect dialect = {};
  /// An array formula, fixed or dynamic: ranges are never cut down to the formula's own row or
  /// column, and a result may be an array.
  bool array = false;
  /// Supplies names and tables, whose definitions become part of the formula. Borrowed for the
  /// call.
  const Resolver* resolver = nullptr;
  /// A cell that holds the formula. It only tells which sheet's names and which table are meant.
  Cell cell = {};
  Limits limits = {};
};

/// How closely another calculation from the same cells, by any program, repeats a result.
enum class Repeatability : std::uint8_t {
  exact,        ///< But for rounding.
  approximate,  ///< It comes from a search, as IRR's does, that each program ends by its own rule.
  none,         ///< It draws random numbers, or reads the clock or the file's path.
};

/// A compiled formula: immutable, cheap to copy, and safe across threads. It owns all that it
/// needs, and may outlive its tokens and its engine.
class FILLDOWN_API Formula {
 public:
  /// The ranges that the formula reads, with names and tables resolved. `areas_read` places them.
  std::span<const Reference> references() const;
  /// Whether it must be recalculated even when those ranges have not changed: it draws random
  /// numbers, reads the clock, or computes a range with no useful bounds, as INDIRECT does.
  bool is_volatile() const;
  Repeatability repeatability() const;

  struct Compiled;  // Opaque.

 private:
  friend struct FormulaAccess;
  explicit Formula(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const Compiled> compiled_;
};

enum class Direction : std::uint8_t { down, across };

/// The cells that an array formula fills, from its own. Only a group of one cell may fill more.
struct Fill {
  /// For one that spills: as it did last.
  std::int32_t rows = 1;
  std::int32_t columns = 1;
  /// Whether they follow the size of the result, if the cells are free. Otherwise the result is
  /// stretched to them.
  bool spills = false;
};

/// `count` cells that share a formula. Any part of a group is a group too, with the same results.
struct Group {
  Formula formula;
  Cell first = {};
  std::int32_t count = 1;
  Direction direction = Direction::down;
  Fill fill = {};
};

/// The cells that a group may read: an area for each of its formula's references and sheets, less
/// what lies off the sheet. They may overlap. Safe across threads.
FILLDOWN_API std::vector<Area> areas_read(const Group& group);

/// The whole result of an array formula, where it is more than one value.
struct ArrayResult {
  /// Which cell of the group gave it.
  std::int32_t index = 0;
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  /// Row by row.
  std::vector<Value> values;
  /// It was to spill, and the cells are not free. It then has no values, and its cell has #SPILL!.
  bool is_blocked = false;
};

/// The texts that one group's calculation made. A plain value.
class FILLDOWN_API ComputedTexts {
 public:
  std::size_t size() const;
  /// UTF-8; empty past the end.
  std::string_view operator[](std::size_t index) const;

 private:
  friend struct ComputedTextsAccess;

  // The texts end to end, and where each one ends.
  std::string bytes_;
  std::vector<std::size_t> ends_;
};

/// Where one group's results go. The caller owns the memory of `numbers` and `tags`, which have an
/// element for each cell of the group, and leaves the object alone until the call or job ends. The
/// memory may be the very column that `Cells` lends for those cells.
struct FILLDOWN_API Results {
  /// Text ids from here up are not in the host's table: they count into `computed_texts`.
  static constexpr std::uint64_t first_computed_text = std::uint64_t{1} << 32;

  std::span<double> numbers;
  std::span<Tag> tags;
  /// The version under which the host will lend these results later, if it knows.
  Version version = {};

  /// Set by the engine, in order of cell. The cell itself gets the array's first value.
  std::vector<ArrayResult> arrays = {};
  /// Set by the engine.
  ComputedTexts computed_texts = {};

  /// Set by a host that wants these results only for the other groups of the batch. If just those
  /// that share their plan read them, they are neither stored nor copied back from a device. The
  /// memory must be there all the same, and holds no results afterwards.
  bool is_intermediate = false;
  /// Cleared by a host that has no use for an array beyond the cells that `Group::fill` gives it.
  bool wants_whole_arrays = true;

  Value operator[](std::size_t index) const { return {numbers[index], tags[index]}; }
  /// The text of a result whose tag is `text`. `table` is the one that `Cells` lent.
  std::string_view text(Value value, const TextTable* table) const;
};

enum class Backend : std::uint8_t {
  automatic,  ///< Whichever is faster. Never waits for a compiler.
  cpu,
  opencl,     ///< Every step that has a kernel runs on the device; waits for builds.
  reference,  ///< The general evaluator alone, a cell at a time: slow, and made for checks.
};

/// What becomes of cells that depend on themselves.
enum class Cycles : std::uint8_t {
  refuse,   ///< Their groups end with `Status::cycle`.
  keep,     ///< They keep the host's values, and all other cells are calculated.
  iterate,  ///< From the host's values, they are calculated in reading order until they settle.
};

/// Cells that depend on themselves.
struct Cycle {
  /// By sheet, column and row.
  std::vector<Area> areas;
  bool iterated = false;
  /// If it was iterated and did not, its cells hold the values of the last step, as in Excel.
  bool converged = false;
};

/// What is the same for all groups of one recalculation.
struct Recalculation {
  Backend backend = Backend::automatic;
  /// Random numbers are a function of these two, the cell and the call's place in the formula.
  std::uint64_t seed = 0;
  std::uint64_t number = 0;
  /// For NOW, TODAY and dates with no year: the local date and time, in days since 1970-01-01.
  double now = 0;

  Cycles cycles = Cycles::refuse;
  /// Iteration ends after so many steps, or once no number changes by this much.
  std::int32_t max_steps = 100;
  double max_change = 0.001;
  /// The most groups that run side by side. 0 means one for each of the engine's threads.
  std::int32_t threads = 0;
  /// The most that a batch may hold at once in arrays and computed texts, besides 64 bytes for each
  /// of its formula cells. Past it, the call throws `OverBudget`.
  std::uint64_t memory_bytes = std::uint64_t{512} << 20;
};

/// A batch needs more than `Recalculation::memory_bytes`. As after any failed allocation, all its
/// results are void, and the engine can be used again.
class FILLDOWN_API OverBudget : public std::bad_alloc {
 public:
  /// `address` is how the message spells the cell.
  OverBudget(Cell cell, std::string_view address, std::uint64_t memory_bytes);

  /// The cell that asked for the memory, or the first of its group.
  Cell cell() const { return cell_; }
  const char* what() const noexcept override;

 private:
  Cell cell_;
  std::shared_ptr<const std::string> message_;
};

/// Told how many formula cells are done, of about how many. Called on the calculating thread.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// With any status but `done`, every cell of the group's results holds `Error::getting_data`.
enum class Status : std::uint8_t {
  done,
  needs_cells,  ///< Calculate `Outcome::area`, then call again.
  cycle,        ///< The cell in `Outcome::area` depends on itself.
  skipped,      ///< It reads a group of the batch that was not done.
  cancelled,
  invalid,  ///< The call was wrong; `Outcome::message` says how.
};

/// Why a group's final step ran on the back end that it did.
enum class BackendReason : std::uint8_t {
  requested,        ///< `Recalculation::backend` asked for it.
  no_kernel,        ///< The step runs only on the CPU.
  too_little_work,  ///< So far, the work would not repay a launch or a build.
  building,         ///< Its kernel is being built in the background.
  trial,            ///< It ran there to be timed.
  faster,           ///< That back end was expected to be the faster.
  fallback,         ///< See `Outcome::fallback_reason`.
};

/// How one group's calculation ended. A plain value.
struct Outcome {
  Status status = Status::done;
  /// Where the final step ran; never `automatic`.
  Backend backend = Backend::cpu;
  BackendReason backend_reason = BackendReason::requested;
  /// Why a step that was meant for a device ran on the CPU. Empty if none did.
  std::string fallback_reason;
  /// The driver's log, if that reason is a failed build.
  std::string build_log;
  std::string message;
  Area area;
  /// False if it has cells in a cycle that was kept, or that did not converge.
  bool is_settled = true;
  /// The cycles that were kept or iterated, and whose first cell it has.
  std::vector<Cycle> cycles = {};
  /// Groups that ran as one share their time, in proportion to their cells. A lone group of a few
  /// cells is not timed.
  double seconds = 0;
};

/// A batch in progress. For one thread at a time, except `cancel` and `progress`. Destroying it
/// cancels the batch and waits, as does destroying the engine.
class FILLDOWN_API Job {
 public:
  Job(Job&&) noexcept;
  Job& operator=(Job&&) noexcept;
  ~Job();

  /// An outcome for each group. They live as long as the job.
  std::span<const Outcome> wait();
  /// Asks the batch to stop soon. Groups that it had not finished end as `cancelled`.
  void cancel();
  /// The share of its cells whose groups have ended, from 0 to 1.
  double progress() const;

  struct State;  // Opaque.

 private:
  friend class Engine;
  explicit Job(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

struct DeviceInfo {
  std::string name;
  std::string platform;
  std::string driver;
  bool is_gpu = false;
  std::uint64_t memory_bytes = 0;
  /// Whether this is the one that the engine uses.
  bool selected = false;
  /// Why it cannot be used, or was set aside. Empty if it can be used.
  std::string problem;
};

/// Totals since the engine was made.
struct Counters {
  std::uint64_t programs_built = 0;
  std::uint64_t programs_from_memory = 0;
  std::uint64_t programs_from_disk = 0;
  std::uint64_t kernel_launches = 0;
  /// Copies to and from the device. What it reads or writes in place does not count.
  std::uint64_t uploaded_bytes = 0;
  std::uint64_t downloaded_bytes = 0;
  /// The part of those that the CPU copied once more, for want of `Engine::allocate`.
  std::uint64_t staged_bytes = 0;
  /// The time of the launches, by the device's own clock.
  std::uint64_t kernel_nanoseconds = 0;
};

/// What a device costs beside its arithmetic.
struct DeviceSpeeds {
  struct Copies {
    double upload_bytes_per_second = 0;
    double download_bytes_per_second = 0;
  };

  /// From queueing a kernel that does nothing to its end.
  double launch_seconds = 0;
  /// With memory from `Engine::allocate`, and with any other.
  Copies page_locked = {};
  Copies ordinary = {};
  /// The most rows that the engine sends at a time.
  std::int32_t chunk_rows = 0;
};

/// What an engine's cache folder holds.
struct CacheUsage {
  /// Empty if nothing is kept between runs.
  std::string folder;
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
};

/// How a group would be calculated. The texts are for people, and their wording may change.
struct Explanation {
  std::string plan;
  /// The OpenCL C of its kernels. Empty if it has none.
  std::string source;
  /// Whether its time grows with the number of its cells times the size of a range.
  bool quadratic = false;
};

/// An intermediate value of one cell.
struct TracedStep {
  /// For people, and its wording may change.
  std::string name;
  Value value;
  /// The text of a value whose tag is `text`.
  std::string text;
};

struct FunctionInfo {
  std::string name;
  /// Such as `ROUND(number, [digits])`.
  std::string signature;
  std::string family;
  std::string summary;
  /// Whether it can run in a kernel.
  bool device = false;
};

/// Every spreadsheet function, in order of name. Safe across threads.
FILLDOWN_API std::vector<FunctionInfo> list_functions();

struct EngineOptions {
  /// CPU threads, the caller's included. 0 means one for each core that the process may use.
  std::int32_t threads = 0;
  /// Where programs and measurements are kept between runs. Unset: `filldown` in the XDG cache
  /// folder. Empty: nowhere.
  std::optional<std::string> cache_dir = std::nullopt;
  /// The most that the cache folder may hold.
  std::uint64_t cache_bytes = std::uint64_t{256} << 20;
  /// The most host memory for indexes that are kept between calls.
  std::uint64_t index_bytes = std::uint64_t{256} << 20;
  /// The most device memory for what is kept there between calls. Unset: a share of the device's.
  std::optional<std::uint64_t> device_bytes = std::nullopt;

  /// The device to use; empty for the best. Here and in the lists, a text stands for each device
  /// whose name or platform contains it.
  std::string device = {};
  /// If there are any, no other device is used.
  std::vector<std::string> allowed_devices = {};
  std::vector<std::string> denied_devices = {};

  /// If set, the engine hands its tasks to this instead of starting CPU threads. It is called from
  /// any thread, and may run a task at any time, even after the engine is gone, or never.
  std::function<void(std::function<void()> task)> executor = nullptr;
  /// Takes a line, for people, about a device, a build or a choice of back end. It is called from
  /// any thread, and must neither throw nor use the engine.
  std::function<void(std::string_view line)> log = nullptr;
};

/// Owns devices, caches and threads, and starts each when it is first needed. It never prints. All
/// members are safe across threads.
class FILLDOWN_API Engine {
 public:
  explicit Engine(const EngineOptions& options = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  /// Adds a function for the formulas that are compiled afterwards: see user_function.hpp.
  Expected<Defined> define(const UserFunction& function);

  Expected<Formula> compile(std::span<const Token> tokens,
                            const CompileOptions& options = {}) const;

  /// Starts a batch; `results[i]` takes those of `groups[i]`. The groups are copied; `cells` and
  /// `results` are borrowed until the job ends.
  ///
  /// A formula that reads cells of the batch, its own group's included, sees their new values,
  /// whatever the order of the groups. It sees as much of an array result as `Group::fill` says. If
  /// a spill covers other cells than before, the host must then recalculate what reads those.
  [[nodiscard]] Job submit(std::span<const Group> groups, const Cells& cells,
                           std::span<Results> results, const Recalculation& recalculation = {});

  /// As `submit`, but calculated by the calling thread before it returns.
  std::vector<Outcome> evaluate(std::span<const Group> groups, const Cells& cells,
                                std::span<Results> results, const Recalculation& recalculation = {},
                                const Progress& progress = {});
  /// A batch of one.
  Outcome evaluate(const Group& group, const Cells& cells, Results& results,
                   const Recalculation& recalculation = {});

  /// Starts to build the kernels for a batch, so that `Backend::automatic` can use them at once.
  /// Nothing is borrowed past the call. An outcome's back end is `opencl` if the kernel for that
  /// group is ready.
  [[nodiscard]] Job precompile(std::span<const Group> groups, const Cells& cells);

  /// A batch as a function of some cells, to run for many scenarios: see model.hpp. The groups are
  /// copied, and `cells` is borrowed, unchanged, for the model's life. Each cell of the areas, row
  /// by row, is an input or an output. An input may be a cell of a group.
  Expected<CompiledModel> compile_model(std::span<const Group> groups, const Cells& cells,
                                        std::span<const Area> inputs, std::span<const Area> outputs,
                                        const ModelOptions& options);

  /// Calculates nothing, and starts no driver.
  Explanation explain(const Group& group, const Cells& cells);
  /// The steps of cell `index` of a group, as its kernels compute them. Waits for builds.
  Expected<std::vector<TracedStep>> trace(const Group& group, std::int32_t index,
                                          const Cells& cells,
                                          const Recalculation& recalculation = {});

  /// Uninitialised memory for columns and results, which the device reaches fastest: page-locked
  /// for one with memory of its own, and aligned for one that shares the host's. It is ordinary
  /// memory if there is no device, or no more can be locked. Starts the OpenCL driver. The memory
  /// may outlive the engine, but some drivers keep it from a forked child.
  template <class T>
  requires std::is_trivial_v<T> std::shared_ptr<T[]> allocate(std::size_t count) {
    return std::static_pointer_cast<T[]>(allocate_elements(count, sizeof(T)));
  }

  /// Starts the OpenCL driver.
  std::vector<DeviceInfo> devices();
  /// Times the device in use, which takes a second or two. The diagnostic says why there is none.
  Expected<DeviceSpeeds> measure_device();
  Counters counters() const;

  CacheUsage cache_usage() const;
  /// Removes what engines have put in the cache folder.
  void clear_cache();

  struct State;  // Opaque.

 private:
  std::shared_ptr<void> allocate_elements(std::size_t count, std::size_t size);

  std::unique_ptr<State> state_;
};

}  // namespace filldown
