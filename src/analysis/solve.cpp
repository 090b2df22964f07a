#include "filldown/solve.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "analysis/runner.hpp"
#include "analysis/search.hpp"
#include "filldown/geometry.hpp"

namespace filldown {
namespace analysis {
namespace {

constexpr std::size_t most_batch_tries = 1 << 14;

std::optional<Diagnostic> check_goals(const GoalModel& model, const GoalRows& rows,
                                      const SolveOptions& options) {
  const auto is_finite = [](double x) { return std::isfinite(x); };
  if (!std::ranges::all_of(rows.goals, is_finite)) {
    return Diagnostic{.message = "a goal is a finite number"};
  }
  if (!(options.low < options.high) || !(options.tolerance >= 0)) {
    return Diagnostic{.message = "the bounds must rise, and the tolerance cannot be below 0"};
  }
  const auto is_short = [&](const InputColumn& column) {
    return column.numbers.size() < rows.goals.size() ||
           (!column.tags.empty() && column.tags.size() < rows.goals.size());
  };
  if (rows.inputs.size() + 1 != model.compiled.inputs().size() ||
      std::ranges::any_of(rows.inputs, is_short)) {
    return Diagnostic{.message = "each input needs a column, with an element for each goal"};
  }
  return {};
}

/// Gives the values that many searches want to the lanes of one run. Borrows everything for life.
class Seeker {
 public:
  Seeker(const GoalModel& model, const GoalRows& rows, const SolveOptions& options,
         const Control& control)
      : model_(model),
        rows_(rows),
        options_(options),
        runner_(model.compiled, control, most_batch_tries),
        numbers_(rows.inputs.size() + 1),
        tags_(rows.inputs.size() + 1) {
    options_.low = std::max(options.low, SolveOptions().low);
    options_.high = std::min(options.high, SolveOptions().high);
  }

  Expected<Solutions> seek() && {
    const std::size_t total = rows_.goals.size();
    solutions_.rows.resize(total);
    while (started_ < total || !open_.empty()) {
      const std::size_t served = fill_lanes();
      std::vector<InputColumn> inputs;
      for (std::size_t i = 0; i < numbers_.size(); ++i) inputs.push_back({numbers_[i], tags_[i]});
      const auto outcome =
          runner_.run(inputs, {.count = numbers_.back().size(), .texts = rows_.texts});
      if (!outcome) return outcome.diagnostic();
      solutions_.totals.add(*outcome);
      answer(served);
      if (auto problem = runner_.tell(started_ - open_.size(), total)) return *problem;
    }
    // Their numbers are those of lanes, which mean nothing to the caller.
    solutions_.totals.first_unsettled.clear();
    return std::move(solutions_);
  }

 private:
  struct OpenRow {
    std::size_t row;
    Search search;
  };

  /// The oldest searches come first, so that few long ones are open at a time. Returns how many.
  std::size_t fill_lanes() {
    for (auto& column : numbers_) column.clear();
    for (auto& column : tags_) column.clear();
    std::vector<double>& tries = numbers_.back();
    std::size_t served = 0;
    for (; tries.size() < runner_.batch_size(); ++served) {
      if (served == open_.size()) {
        if (started_ == rows_.goals.size()) break;
        open_.push_back({started_, Search(model_.start, rows_.goals[started_], options_)});
        ++started_;
      }
      const auto& [row, search] = open_[served];
      tries.insert(tries.end(), search.wanted().begin(), search.wanted().end());
      for (std::size_t i = 0; i < rows_.inputs.size(); ++i) {
        const InputColumn& input = rows_.inputs[i];
        numbers_[i].resize(tries.size(), input.numbers[row]);
        if (!input.tags.empty()) tags_[i].resize(tries.size(), input.tags[row]);
      }
    }
    return served;
  }

  void answer(std::size_t served) {
    const Results& target = runner_.results().front();
    for (std::size_t lane = 0; lane < target.numbers.size(); ++lane) {
      if (target.tags[lane] != Tag::number) target.numbers[lane] = std::nan("");
    }
    std::span<const double> reached = target.numbers;
    for (auto& [row, search] : std::span(open_).first(served)) {
      const std::size_t count = search.wanted().size();
      search.take(reached.first(count));
      reached = reached.subspan(count);
      if (search.solution()) solutions_.rows[row] = *search.solution();
    }
    std::erase_if(open_, [](const OpenRow& open) { return open.search.solution().has_value(); });
  }

  const GoalModel& model_;
  const GoalRows& rows_;
  SolveOptions options_;
  Runner runner_;
  /// By input and lane.
  std::vector<std::vector<double>> numbers_;
  std::vector<std::vector<Tag>> tags_;
  std::vector<OpenRow> open_;
  std::size_t started_ = 0;
  Solutions solutions_;
};

/// Whether two scenarios with the same value in the changing cell give the same target, for some
/// values around the start.
bool seems_repeatable(Workbook& book, Engine& engine, const GoalModel& goal,
                      const Recalculation& recalculation) {
  const std::array inputs = {geometry::area_of(goal.compiled.inputs().back())};
  const std::array outputs = {geometry::area_of(goal.compiled.outputs().front())};
  const Expected<CompiledModel> model = book.compile(engine, inputs, outputs, recalculation);
  std::vector<double> tries;
  for (int i = -32; i < 96; ++i)
    tries.insert(tries.end(), 2, (goal.start != 0 ? goal.start : 1) / 32 * i);
  const Control control;
  Runner runner(*model, control, tries.size());
  if (!runner.run(std::array{InputColumn{tries}}, {.count = tries.size()})) return false;
  const Results& target = runner.results().front();
  for (std::size_t i = 0; i < tries.size(); i += 2) {
    if (target.tags[i] != Tag::text && target[i] != target[i + 1]) return false;
  }
  return true;
}

std::string ten_digits(double x) {
  std::array<char, 32> text = {};
  std::to_chars(text.data(), &text.back(), x, std::chars_format::general, 10);
  return text.data();
}

}  // namespace
}  // namespace analysis

Expected<GoalModel> compile_goal(Workbook& book, Engine& engine, Cell target, Cell change,
                                 std::span<const Area> inputs, const Recalculation& recalculation) {
  using namespace geometry;
  std::vector<Area> all_inputs(inputs.begin(), inputs.end());
  all_inputs.push_back(area_of(change));
  const std::array outputs = {area_of(target)};
  Expected<CompiledModel> model = book.compile(engine, all_inputs, outputs, recalculation);
  if (!model) return model.diagnostic();

  const Sources sources = book.sources(engine, outputs);
  const auto any_holds = [](std::span<const Area> areas, const Area& part) {
    return std::ranges::any_of(areas, [&](const Area& a) { return intersection(a, part) == part; });
  };
  const std::string name = book.address(outputs.front());
  if (!any_holds(sources.areas, area_of(change))) {
    return Diagnostic{.message = name + " does not depend on " + book.address(area_of(change))};
  }
  const CellValue held = book.value(change);
  const double* const start = std::get_if<double>(&held);
  GoalModel goal = {*std::move(model), start ? *start : 0};
  for (const Area& random : sources.random) {
    if (any_holds(all_inputs, random)) continue;
    if (sources.is_everything && analysis::seems_repeatable(book, engine, goal, recalculation))
      break;
    return Diagnostic{.message = name +
                                 " has no one value, for it may follow the random numbers in " +
                                 book.address(random) + "; set those cells to constants first"};
  }
  return goal;
}

Expected<Solutions> solve(const GoalModel& model, const GoalRows& rows, const SolveOptions& options,
                          const Control& control) {
  if (auto problem = analysis::check_goals(model, rows, options)) return *problem;
  return analysis::Seeker(model, rows, options, control).seek();
}

std::string why_unsolved(const Solution& solution, double goal, const std::string& target,
                         const std::string& change) {
  using analysis::ten_digits;
  const std::string reached = ten_digits(solution.reached);
  const std::string place = "where " + change + " is " + ten_digits(solution.value);
  const std::string always = " for every value of " + change + " that was tried";
  switch (solution.status) {
    case Solution::Status::out_of_reach:
      return target + " stays " + (solution.reached < goal ? "below " : "above ") +
             ten_digits(goal) + always + "; the nearest is " + reached + ", " + place;
    case Solution::Status::jumps:
      return target + " jumps past " + ten_digits(goal) + ", from " + reached + ", " + place;
    case Solution::Status::flat:
      return target + " is " + reached + always + ", so it does not depend on it";
    case Solution::Status::no_number: return target + " is an error or no number" + always;
    case Solution::Status::solved: break;
  }
  return {};
}

}  // namespace filldown
