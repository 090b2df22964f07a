// What a back end runs: a flat list of steps over the rows of a group. A stage knows nothing of
// sheets, positions or row counts, so that equal plan shapes share a kernel.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/tag_set.hpp"
#include "filldown/cells.hpp"
#include "filldown/dialect.hpp"
#include "functions/function.hpp"

namespace filldown {
class TextSpace;
}

namespace filldown::plan {

enum class StepKind : std::uint8_t {
  literal,  // `literal`, which is never text.
  uniform,  // `uniforms[slot]`, the same for all rows.
  counter,  // The number in `uniforms[slot]`, plus the row's index.
  column,   // `columns[slot]`.
  window,   // `windows[slot]`; only an operand of a range or list slot.
  flat,     // `flats[slot]`; only an operand of a flat slot.
  // The body of `function` on the operands. If an operand that `passes_error` holds one, the
  // leftmost is the result. A Result that is not finite is #NUM!.
  call,
  // Operands: a condition (a number, boolean or error), the value if it is not 0, and if it is.
  // An error in the condition is the result.
  select,
  // Expression `slot` of the general evaluator; on the CPU only. If there is an operand, rows where
  // it is 0 or an error are left out, and hold 0.
  general,

  // The rest occur only in models, whose rows are scenarios.

  // A range of `slot` rows whose cells are the operands, column by column. Like a window, it is
  // only an operand of a range or list slot.
  table,
  // What a cpu::Delegate makes of it; on the CPU only.
  delegated,
  // A cell of a cycle, which starts as its operand. Those of one cycle stand together.
  carried,
  // Ends a round of iteration, and gives each carried step from step `slot` on its operand. A row
  // goes back to the step after those, unless none moved or it has had all its rounds. Text always
  // counts as moved. The value is 1 in the rows that did not settle, and else 0.
  repeat,
};

struct Step {
  StepKind kind = StepKind::literal;
  // The tags that its value may have. An input whose type is one tag needs no tags read.
  TagSet type = TagSet::any;
  int slot = 0;
  Value literal = {};
  const functions::Function* function = nullptr;
  // Earlier steps.
  std::vector<int> operands = {};
};

// A total that a loop carries from round to round.
struct Carry {
  // A literal, which after the first round has the value of the output in the round before.
  int step;
  double start;
};

inline constexpr int loop_bounds = 2;

struct Stage {
  // Unique among the stages of a process, so that a back end can remember what it made of one.
  std::uint64_t identity = 0;
  Dialect dialect;
  std::vector<Step> steps;
  // The steps whose values are stored.
  std::vector<int> outputs;
  // If there are any, one for each output, the stage is a *loop*: each row takes the steps once for
  // each row of the windows, and a window step is the cell of that round. The first two uniforms
  // are the number of rounds, and the one from which all are alike. A loop may end after such a
  // round has changed nothing.
  std::vector<Carry> carries = {};
  // Whether every step has a kernel form.
  bool fits_device = false;
  // The formulas behind it, for comments. Users' text: it must not reach a compiler or a cache key.
  // Empty in a schedule for the CPU.
  std::string title;
  // Then it may be of any length, and its rows are scenarios.
  bool is_model = false;
  // For `repeat`, as in Recalculation.
  int max_steps = 0;
  double max_change = 0;
};

// For each step, the last that reads it, or else itself. What a cycle reads from before it must
// last through all its rounds.
std::vector<int> last_uses(const Stage& stage);

// Unique in the process.
std::uint64_t next_stage_identity();

// A value for every row. Tags may be null, for all numbers, whatever the step's type.
struct ColumnArgument {
  const double* numbers = nullptr;
  const Tag* tags = nullptr;
  Version version = {};
};

struct WindowArgument {
  functions::Window window = {};
  // Of the used cells of `window.whole`.
  Version version = {};
};

struct FlatArgument {
  std::span<const double> numbers;
  Version version = {};
};

// Room for every row. It overlaps no input.
struct OutputArgument {
  double* numbers = nullptr;
  Tag* tags = nullptr;
  Version version = {};
};

// One run of a stage. All memory is borrowed, and aligned to no more than its type. Text ids are
// below `texts->size()`.
struct StageArguments {
  int rows = 0;
  std::vector<Value> uniforms;
  std::vector<ColumnArgument> columns;
  std::vector<WindowArgument> windows;
  std::vector<FlatArgument> flats;
  std::vector<OutputArgument> outputs;
  TextSpace* texts = nullptr;
  // Of the host's table of texts.
  Version host_texts = {};
  // If set, the back end may stop early once it is true.
  const std::atomic<bool>* cancelled = nullptr;

  bool is_cancelled() const { return cancelled != nullptr && *cancelled; }
};

}  // namespace filldown::plan
