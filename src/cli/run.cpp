#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <fstream>
#include <future>
#include <iostream>
#include <system_error>
#include <utility>

#include "commands.hpp"
#include "display.hpp"
#include "files.hpp"
#include "filldown/geometry.hpp"
#include "models.hpp"
#include "scenario_table.hpp"

namespace filldown::cli {
namespace {

/// A batch doubles until it takes this long, so that progress shows with any model.
constexpr double batch_milliseconds = 250;
constexpr std::size_t first_batch_rows = 64;
constexpr std::size_t most_batch_results = 1 << 18;
/// For one thread to print.
constexpr std::size_t fields_at_a_time = 1 << 13;
constexpr Value not_solved = Value::of_error(Error::na);

/// `--target` for each row.
struct RowGoals {
  Goal goal;
  GoalModel model;
  /// The column that has the goals, or else the one for all rows.
  std::optional<ScenarioTable::Column> column = {};
  double value = 0;

  std::uint64_t unsolved = 0;
  std::string first_cause = {};
};

/// Takes a table through a model, a batch at a time. Borrows everything.
class TableRun {
 public:
  TableRun(const Arguments& arguments, EditedBook& edited, ScenarioTable& table, Engine& engine)
      : arguments_(arguments),
        book_(edited.book),
        table_(table),
        engine_(engine),
        settings_(settings_for(arguments)),
        report_{edited.load_ms, settings_.seed} {}

  std::optional<Diagnostic> compile() {
    const Stopwatch compiling;
    const auto outputs = find_areas(book_, arguments_.outputs, "--output");
    if (!outputs) return outputs.diagnostic();
    headings_ = headings_of(*outputs);
    for (const std::string& heading : headings_) {
      if (std::ranges::count(table_.headings(), heading) == 0) continue;
      return about_table(
          fmt::format("column \"{}\" is an output too; remove or rename it", heading));
    }
    if (auto problem = arguments_.target.empty() ? std::nullopt : compile_goals()) return problem;
    if (!outputs->empty()) {
      std::vector<Area> inputs = input_cells();
      if (goals_) inputs.push_back(geometry::area_of(goals_->goal.change));
      Expected<CompiledModel> model = book_.compile(engine_, inputs, areas_of(*outputs), settings_);
      if (!model) return about_table(model.diagnostic().message);
      model_ = *std::move(model);
      result_cells_.insert(result_cells_.end(), model_->outputs().begin(), model_->outputs().end());
    }
    report_.compile_ms = compiling.milliseconds();
    return {};
  }

  /// `rows` are the first that `csv` gave. With --strict, it stops at the first batch in doubt.
  std::optional<Diagnostic> stream(CsvReader& csv, Expected<CsvRows> rows, FileWriter& file) {
    std::string header;
    for (const std::string& heading : table_.headings()) table_.append_field(header, heading);
    for (const std::string& heading : headings_) table_.append_field(header, heading);
    end_line(header);
    if (auto failure = write(file, header)) return failure;
    ProgressLine progress(arguments_);
    const std::size_t most_rows = most_batch_results / headings_.size();
    std::size_t batch_rows = std::min(first_batch_rows, most_rows);
    for (std::size_t first = 1; rows && rows->size() > 0; first = 0) {
      // Cutting the text into fields takes about as long as all else.
      auto next = std::async(arguments_.threads == 1 ? std::launch::deferred : std::launch::async,
                             [&] { return csv.next(); });
      do {
        const Stopwatch stopwatch;
        const Batch batch = {*rows, first, std::min(batch_rows, rows->size() - first)};
        if (auto problem = take(batch)) return about_table(problem->message);
        if (is_refused()) return {};
        for (const std::string& lines : lines_) {
          if (auto failure = write(file, lines)) return failure;
        }
        first += batch.count;
        if (progress.is_due()) progress.show(count_of(rows_done_, "row"));
        if (batch.count == batch_rows && stopwatch.milliseconds() < batch_milliseconds) {
          batch_rows = std::min(2 * batch_rows, most_rows);
        }
      } while (first < rows->size());
      rows = next.get();
    }
    return rows ? std::nullopt : std::optional(about_table(rows.diagnostic().message));
  }

  Exit conclude() const {
    if (goals_ && goals_->unsolved > 0) {
      warn(fmt::format("no solution in {}, whose results are #N/A; {}",
                       count_of(goals_->unsolved, "row"), goals_->first_cause));
    }
    const Exit exit = cli::conclude(book_, arguments_, report_, "row");
    return exit == Exit::done && is_refused() ? fail("--strict stopped the run") : exit;
  }

  std::string summary() const {
    std::string inputs;
    std::string others;
    for (std::size_t column = 0; column < table_.headings().size(); ++column) {
      const std::string heading = one_line(table_.headings()[column], 60);
      const auto input = std::ranges::find(table_.inputs(), column, &ScenarioTable::Column::index);
      if (input == table_.inputs().end()) {
        others += ", " + heading;
      } else {
        inputs += fmt::format(", {} ({})", heading, one_line(book_.address(input->cell)));
      }
    }
    std::string text;
    if (!inputs.empty()) text += fmt::format("Inputs:{}\n", inputs.substr(1));
    if (!others.empty()) text += fmt::format("Passed through:{}\n", others.substr(1));
    if (goals_) text += fmt::format("Solved {}\n", count_of(rows_done_ - goals_->unsolved, "row"));
    return text + timing_of(book_, report_);
  }

 private:
  Diagnostic about_table(const std::string& message) const {
    return {.message = arguments_.table + ": " + message};
  }

  bool is_refused() const {
    return arguments_.strict && (has_doubts(report_.totals) || (goals_ && goals_->unsolved > 0));
  }

  std::vector<Area> input_cells() const {
    std::vector<Area> cells;
    for (const ScenarioTable::Column& input : table_.inputs()) cells.push_back(input.cell);
    return cells;
  }

  std::optional<Diagnostic> compile_goals() {
    const Expected<Goal> goal = find_goal(book_, arguments_);
    if (!goal) return goal.diagnostic();
    // A column that is named after the target can only hold goals.
    for (const Cell cell : {goal->change, goal->target}) table_.drop_input(geometry::area_of(cell));
    auto model = compile_goal(book_, engine_, goal->target, goal->change, input_cells(), settings_);
    if (!model) return model.diagnostic();
    goals_ = RowGoals{*goal, *std::move(model)};

    const auto headings = table_.headings();
    if (const auto value = read_figure(book_, goal->asked.value, "--target")) {
      goals_->value = *value;
    } else if (const auto at = std::ranges::find(headings, goal->asked.value);
               at != headings.end()) {
      goals_->column = {static_cast<std::size_t>(at - headings.begin()),
                        EntryReader(book_.dialect())};
    } else {
      return Diagnostic{.message = value.diagnostic().message + ", or the heading of a column"};
    }
    const auto is_change = [&](const std::string& heading) { return heading == arguments_.change; };
    const bool is_taken =
        std::ranges::any_of(headings, is_change) || std::ranges::any_of(headings_, is_change);
    headings_.insert(headings_.begin(), arguments_.change + (is_taken ? " (solved)" : ""));
    result_cells_.push_back(goal->change);
    return {};
  }

  /// Makes the lines of its results.
  std::optional<Diagnostic> take(const Batch& batch) {
    if (batch.count == 0) return {};
    if (auto problem = table_.check_widths(batch)) return problem;
    InternedTexts texts;
    std::vector<ValueColumn> values;
    std::vector<InputColumn> inputs;
    for (const ScenarioTable::Column& input : table_.inputs()) {
      Expected<ValueColumn> column = table_.read(batch, input, texts);
      if (!column) return column.diagnostic();
      values.push_back(*std::move(column));
      inputs.push_back({values.back().numbers, values.back().tags});
    }
    std::vector<ValueColumn> memory(headings_.size(), ValueColumn(batch.count));
    std::vector<Results> results;
    for (ValueColumn& column : memory) results.push_back({column.numbers, column.tags});

    const Stopwatch stopwatch;
    if (goals_) {
      if (auto problem = solve_rows(batch, inputs, texts, results.front())) return problem;
      inputs.push_back({results.front().numbers, results.front().tags});
    }
    Expected<RunOutcome> outcome = RunOutcome();
    if (model_) {
      outcome = model_->run(inputs, std::span(results).last(model_->outputs().size()),
                            {rows_done_, batch.count, settings_.seed, &texts, arguments_.threads});
    }
    if (!outcome) return outcome.diagnostic();
    report_.run_ms += stopwatch.milliseconds();
    for (std::uint64_t& scenario : outcome->unsettled) {
      scenario = batch.rows.number(batch.first + (scenario - rows_done_));
    }
    report_.totals.add(*outcome);
    rows_done_ += batch.count;
    print_lines(batch, results, outcome->texts.get());
    return {};
  }

  std::optional<Diagnostic> solve_rows(const Batch& batch, std::span<const InputColumn> inputs,
                                       InternedTexts& texts, Results& solved) {
    std::vector<double> wanted(batch.count, goals_->value);
    if (goals_->column) {
      Expected<ValueColumn> column = table_.read(batch, *goals_->column, texts);
      if (!column) return column.diagnostic();
      for (std::size_t i = 0; i < batch.count; ++i) {
        if (column->tags[i] == Tag::number) continue;
        return fault_in_row(batch.rows.number(batch.first + i), "its goal is no number");
      }
      wanted = std::move(column->numbers);
    }
    auto solutions =
        solve(goals_->model, {wanted, inputs, &texts}, goals_->goal.options, {arguments_.threads});
    if (!solutions) return solutions.diagnostic();
    // Values far from a solution need not converge.
    solutions->totals.unsettled = 0;
    report_.totals.add(solutions->totals);
    for (std::size_t i = 0; i < batch.count; ++i) {
      const Solution& solution = solutions->rows[i];
      const bool is_solved = solution.status == Solution::Status::solved;
      solved.numbers[i] = is_solved ? solution.value : not_solved.number;
      solved.tags[i] = is_solved ? Tag::number : not_solved.tag;
      if (is_solved || goals_->unsolved++ > 0) continue;
      goals_->first_cause = fmt::format(
          "in row {}, {}", batch.rows.number(batch.first + i),
          why_unsolved(solution, wanted[i], goals_->goal.asked.cell, arguments_.change));
    }
    return {};
  }

  void print_lines(const Batch& batch, std::span<const Results> results, const TextTable* texts) {
    const std::size_t rows =
        std::max<std::size_t>(fields_at_a_time / (table_.headings().size() + results.size()), 1);
    lines_.resize((batch.count + rows - 1) / rows);
    std::atomic<std::size_t> next = 0;
    (model_ ? *model_ : goals_->model.compiled)
        .share(lines_.size() > 1 ? arguments_.threads : 1, [&] {
          for (std::size_t part = next++; part < lines_.size(); part = next++) {
            // Neighbouring strings share a cache line.
            std::string text = std::move(lines_[part]);
            text.clear();
            for (std::size_t i = part * rows; i < std::min((part + 1) * rows, batch.count); ++i) {
              append_line(text, batch, i, results, texts);
            }
            lines_[part] = std::move(text);
          }
        });
  }

  void append_line(std::string& text, const Batch& batch, std::size_t i,
                   std::span<const Results> results, const TextTable* texts) const {
    for (std::size_t column = 0; column < table_.headings().size(); ++column) {
      table_.append_field(text, batch.rows.field(batch.first + i, column));
    }
    const bool is_unsolved = goals_ && results.front()[i] == not_solved;
    for (std::size_t column = 0; column < results.size(); ++column) {
      const Value value = is_unsolved ? not_solved : results[column][i];
      book_.append_csv_field(text, with_own_text(value, results[column], texts),
                             result_cells_[column]);
      text += ',';
    }
    end_line(text);
  }

  /// In place of the last comma.
  static void end_line(std::string& text) {
    text.back() = '\r';
    text += '\n';
  }

  std::optional<Diagnostic> write(FileWriter& file, std::string_view text) const {
    auto failure = file.write(text);
    if (failure) failure->message.insert(0, arguments_.output + ": ");
    return failure;
  }

  const Arguments& arguments_;
  Workbook& book_;
  ScenarioTable& table_;
  Engine& engine_;
  Recalculation settings_;
  ModelReport report_;

  /// There is at least one of these.
  std::optional<RowGoals> goals_;
  std::optional<CompiledModel> model_;
  /// Of the results: any cell that is solved for, and then the outputs.
  std::vector<std::string> headings_;
  std::vector<Cell> result_cells_;

  std::uint64_t rows_done_ = 0;
  /// Of the latest batch, in parts.
  std::vector<std::string> lines_;
};

Exit run_table(EditedBook& edited, const Arguments& arguments) {
  std::ifstream source;
  if (arguments.table != standard_stream) {
    source.open(arguments.table, std::ios::binary);
    if (!source) {
      return fail(fmt::format("{}: cannot open the file: {}", arguments.table,
                              std::generic_category().message(errno)));
    }
  }
  // Reading would otherwise flush standard output, from another thread.
  std::cin.tie(nullptr);
  CsvReader csv(source.is_open() ? source : std::cin);
  Expected<CsvRows> rows = csv.next();
  if (!rows) return fail(arguments.table, rows.diagnostic());
  auto table = ScenarioTable::open(*rows, csv.separator(), edited.book);
  if (!table) return fail(arguments.table, table.diagnostic());

  Engine engine = make_engine(arguments);
  TableRun run(arguments, edited, *table, engine);
  if (const auto problem = run.compile()) return fail(problem->message);
  Expected<FileWriter> file = create_output(arguments.output);
  if (!file) return fail(arguments.output, file.diagnostic());
  if (const auto problem = run.stream(csv, std::move(rows), *file)) return fail(problem->message);
  if (const Exit exit = run.conclude(); exit != Exit::done) return exit;
  if (const auto failure = file->commit()) return fail(arguments.output, *failure);
  if (!arguments.quiet) fmt::print(summary_stream(arguments), "{}{}", edited.edits, run.summary());
  return Exit::done;
}

}  // namespace

Exit run_scenarios(const Arguments& arguments) {
  return with_edited_book(arguments,
                          [&](EditedBook& edited) { return run_table(edited, arguments); });
}

}  // namespace filldown::cli
