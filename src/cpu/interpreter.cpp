#include "cpu/interpreter.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>

#include "cpu/machine.hpp"

namespace filldown::cpu {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

// Less work than this is done before another thread could wake.
constexpr microseconds worth_sharing{40};
// Long enough to stream memory well, and short enough to share the last of the work evenly.
constexpr microseconds morsel_time{50};
constexpr int largest_morsel = 64 * block_rows;
constexpr int trial_slow_rows = 16;
constexpr int most_tried_steps = 5000;
constexpr int least_long_rows = 8;

// Then the first results would be gone from the caches by the time that anything reads them.
bool outgrows_caches(const plan::StageArguments& arguments) {
  constexpr std::size_t cache_bytes = std::size_t{12} << 20;
  const std::size_t columns = arguments.columns.size() + arguments.outputs.size();
  return columns * sizeof(double) * arguments.rows > cache_bytes;
}

}  // namespace

std::optional<Area> run(const Program& program, const plan::StageArguments& arguments,
                        const Context& context) {
  const int rows = arguments.rows;
  const int block = program.rows_of_block;
  const std::vector<TextMemo> memos = make_text_memos(program, arguments, context);
  const Tactics tactics = {memos, outgrows_caches(arguments)};
  Machine own(program, arguments, context, tactics);

  // The time of the first rows tells how to share out the others. With very many steps, even a few
  // rows are worth a thread, and one alone takes nearly as long as a block.
  const int threads = context.most_threads > 0 ? context.most_threads : context.threads.size();
  const bool is_long = std::ssize(program.stage->steps) > most_tried_steps || program.delegates;
  const int trial = is_long ? 0 : std::min(rows, program.has_slow_rows ? trial_slow_rows : block);
  int morsel = std::clamp((rows + threads - 1) / threads, least_long_rows, block);
  double shares = (rows - 1.0) / morsel;
  if (!is_long) {
    const Clock::time_point start = trial < rows ? Clock::now() : Clock::time_point();
    own.run(0, trial);
    if (trial == rows || own.needed()) return own.needed();
    const auto per_row = std::chrono::duration<double>(Clock::now() - start) / trial;
    morsel = static_cast<int>(std::clamp(morsel_time / per_row, 1.0, double{largest_morsel}));
    if (!program.has_slow_rows || morsel > block) morsel = (morsel / block + 1) * block;
    shares = per_row * (rows - trial) / worth_sharing;
  }

  const bool are_rows_alike = !program.has_slow_rows && !is_long;
  std::atomic<std::int64_t> next = trial;
  std::atomic<bool> own_is_free = true;
  std::mutex mutex;
  std::optional<Area> needed;
  const auto work = [&](Machine& machine) {
    for (int size = morsel;;) {
      const std::int64_t first = next.fetch_add(size);
      if (first >= rows || arguments.is_cancelled()) return;
      const Clock::time_point start = Clock::now();
      machine.run(static_cast<int>(first),
                  static_cast<int>(std::min<std::int64_t>(size, rows - first)));
      // The first rows ran cold, and so make morsels too small.
      const Clock::duration taken = Clock::now() - start;
      if (taken < morsel_time / 2 && are_rows_alike) size = std::min(2 * size, largest_morsel);
      if (taken > morsel_time * 4) size = morsel;
      if (!machine.needed()) continue;
      const std::lock_guard lock(mutex);
      needed = machine.needed();
      next = rows;
    }
  };
  context.threads.together(static_cast<int>(std::min<double>(shares + 1, threads)), [&] {
    if (own_is_free.exchange(false)) return work(own);
    Machine machine(program, arguments, context, tactics);
    work(machine);
  });
  return needed;
}

}  // namespace filldown::cpu
