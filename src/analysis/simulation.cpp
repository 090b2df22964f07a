#include "filldown/simulation.hpp"

#include <atomic>
#include <cmath>
#include <mutex>

#include "analysis/runner.hpp"
#include "analysis/wire.hpp"
#include "filldown/geometry.hpp"

namespace filldown {
namespace analysis {
namespace {

constexpr std::uint64_t most_trials = 1'000'000'000'000;
constexpr std::size_t most_percentiles = 101;
constexpr std::size_t most_thresholds = 1000;
constexpr std::int64_t most_own_random_cells = 20;
constexpr std::size_t most_batch_trials = 1 << 18;
/// One thread tallies so many trials of one output at a time.
constexpr std::size_t task_trials = 1 << 15;

std::optional<Diagnostic> check_options(const SimulationModel& model,
                                        const SimulationOptions& options) {
  const auto refuse = [](const char* message) {
    return Diagnostic{Diagnostic::Cause::limit, message};
  };
  if (options.trials < 1 || options.trials > most_trials) {
    return refuse("a simulation has from 1 to 1,000,000,000,000 trials");
  }
  const auto is_percent = [](double x) { return x >= 0 && x <= 100; };
  if (options.percentiles.size() > most_percentiles ||
      !std::ranges::all_of(options.percentiles, is_percent)) {
    return refuse("a simulation has at most 101 percentiles, each from 0 to 100");
  }
  std::vector<std::size_t> thresholds(model.output_count);
  for (const auto [output, value] : options.thresholds) {
    if (output >= thresholds.size() || !std::isfinite(value)) {
      return refuse("a threshold is a finite number for one of the outputs");
    }
    if (++thresholds[output] > most_thresholds) {
      return refuse("an output has at most 1,000 thresholds");
    }
  }
  return {};
}

std::optional<Diagnostic> check_varies(Workbook& book, Engine& engine, const Sources& sources,
                                       std::span<const Area> varied) {
  const auto cause_of = [&](const Warning& warning) {
    return book.address(warning.area) + " cannot be calculated: " + warning.reason;
  };
  for (const Area& area : varied) {
    for (const Warning& warning : sources.uncalculable) {
      if (geometry::overlap(warning.area, area)) return Diagnostic{.message = cause_of(warning)};
    }
  }
  if (const auto cells = book.sources(engine, varied).self_reading; !cells.empty()) {
    return Diagnostic{.message = book.address(geometry::area_of(cells.front())) +
                                 " cannot vary by its own value"};
  }
  if (!sources.random.empty()) return {};
  return Diagnostic{
      .message =
          "nothing varies: no output depends on a random number" +
          (sources.uncalculable.empty() ? "" : "; " + cause_of(sources.uncalculable.front()))};
}

/// Runs trials and tallies them. Borrows everything for life.
class Trials {
 public:
  /// Progress is told of `total` trials from `origin`.
  Trials(const SimulationModel& model, const Control& control, const SampleSink& sink,
         std::uint64_t origin, std::uint64_t total)
      : runner_(model.compiled, control, most_batch_trials),
        control_(control),
        sink_(sink),
        origin_(origin),
        total_(total) {}

  Expected<Piece> run(const Plan& plan, std::uint64_t first, std::uint64_t count) {
    const std::vector<Sifter> sifters(plan.sieves.begin(), plan.sieves.end());
    Piece piece = {first};
    for (const Sieve& sieve : plan.sieves) {
      piece.tallies.push_back({std::vector<std::uint64_t>(sieve.keeps.size())});
    }
    piece.columns.resize(plan.columns);
    while (piece.count < count) {
      const RunOptions batch = {first + piece.count,
                                std::min<std::size_t>(runner_.batch_size(), count - piece.count),
                                plan.seed};
      const Expected<RunOutcome> outcome = runner_.run({}, batch);
      if (!outcome) return outcome.diagnostic();
      const Samples samples = {batch.first, batch.count, runner_.results(), outcome->texts.get()};
      tally(samples, sifters, piece.tallies);
      copy_columns(samples, piece.columns);
      piece.totals.add(*outcome);
      piece.count += batch.count;
      if (auto problem = sink_ ? sink_(samples) : std::nullopt) return *problem;
      if (auto problem = runner_.tell(first + piece.count - origin_, total_)) return *problem;
    }
    return piece;
  }

 private:
  void tally(const Samples& samples, std::span<const Sifter> sifters,
             std::span<Tally> tallies) const {
    const std::size_t parts = (samples.count + task_trials - 1) / task_trials;
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    const auto work = [&] {
      BinnedSums bins;
      for (std::size_t task = next++; task < parts * tallies.size(); task = next++) {
        const std::size_t output = task / parts;
        const std::size_t at = task % parts * task_trials;
        const std::size_t count = std::min(task_trials, samples.count - at);
        const Results& column = samples.columns[output];
        const Tally part =
            tally_of(column.numbers.subspan(at, count), column.tags.subspan(at, count),
                     samples.first + at, sifters[output], bins);
        const std::lock_guard lock(mutex);
        tallies[output].add(part);
      }
    };
    const auto useful = static_cast<std::int32_t>(samples.count * tallies.size() / task_trials);
    runner_.model().share(useful > 1 ? control_.threads : 1, work);
  }

  static void copy_columns(const Samples& samples, std::span<std::vector<double>> columns) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      for (std::size_t i = 0; i < samples.count; ++i) {
        const Value value = samples.columns[column][i];
        columns[column].push_back(is_numeric(value.tag) ? value.number : no_figure);
      }
    }
  }

  Runner runner_;
  const Control& control_;
  const SampleSink& sink_;
  std::uint64_t origin_;
  std::uint64_t total_;
};

}  // namespace
}  // namespace analysis

Expected<SimulationModel> compile_simulation(Workbook& book, Engine& engine,
                                             std::span<const Area> outputs,
                                             std::span<const Area> varied,
                                             const Recalculation& recalculation) {
  using namespace geometry;
  std::vector<Area> areas(outputs.begin(), outputs.end());
  std::size_t output_count = 0;
  for (const Area& area : outputs) output_count += cell_count(area);
  if (output_count == 0 || output_count > max_columns) {
    return Diagnostic{Diagnostic::Cause::limit, "a simulation has from 1 to 16,384 output cells"};
  }
  const Sources sources = book.sources(engine, outputs);
  if (auto problem = analysis::check_varies(book, engine, sources, varied)) return *problem;

  areas.insert(areas.end(), varied.begin(), varied.end());
  std::vector<Area> own;
  for (const Area& area : sources.random) {
    for_each_cell(area, [&](Cell cell) {
      const auto holds_cell = [&](const Area& listed) { return contains(listed, cell); };
      if (std::ssize(own) > analysis::most_own_random_cells) return;
      if (std::ranges::none_of(areas, holds_cell)) own.push_back(area_of(cell));
    });
  }
  if (std::ssize(own) <= analysis::most_own_random_cells) {
    areas.insert(areas.end(), own.begin(), own.end());
  }
  Expected<CompiledModel> model = book.compile(engine, {}, areas, recalculation);
  if (!model) return model.diagnostic();
  if (model->outputs().size() - output_count > max_columns) {
    return Diagnostic{Diagnostic::Cause::limit, "a simulation has at most 16,384 varied cells"};
  }
  return SimulationModel{*std::move(model), output_count};
}

Expected<SimulationSummary> simulate(const SimulationModel& model, const SimulationOptions& options,
                                     const Control& control, const SampleSink& sink) {
  if (auto problem = analysis::check_options(model, options)) return *problem;
  analysis::Rounds rounds(model, options);
  SampleSink current_sink = sink;
  analysis::Trials trials(model, control, current_sink, 0, options.trials);
  while (const analysis::Plan* plan = rounds.plan()) {
    const Expected<analysis::Piece> piece = trials.run(*plan, plan->first, plan->count);
    if (!piece) return piece.diagnostic();
    // Any more rounds repeat these trials.
    if (piece->first + piece->count == options.trials) current_sink = nullptr;
    rounds.add(*piece);
  }
  return *rounds.summary();
}

// It would otherwise be exported with its class.
struct [[gnu::visibility("hidden")]] Simulation::State {
  analysis::Rounds rounds;
};

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

Expected<Simulation> Simulation::start(const SimulationModel& model,
                                       const SimulationOptions& options) {
  if (auto problem = analysis::check_options(model, options)) return *problem;
  return Simulation(std::make_unique<State>(State{{model, options}}));
}

std::optional<Simulation::Round> Simulation::round() const {
  const analysis::Plan* const plan = state_->rounds.plan();
  if (!plan) return {};
  return Round{plan->first, plan->count, analysis::write_plan(*plan)};
}

std::optional<Diagnostic> Simulation::add(std::string_view tally) {
  const std::optional<Round> current = round();
  const auto piece = current ? analysis::read_piece(tally, current->plan) : std::nullopt;
  if (!piece || !state_->rounds.fits(*piece)) {
    return Diagnostic{.message = "this is no tally of the current round"};
  }
  if (state_->rounds.repeats(*piece)) {
    return Diagnostic{.message = "the round has some of these trials already"};
  }
  state_->rounds.add(*piece);
  return {};
}

Expected<SimulationSummary> Simulation::summary() const {
  if (const auto& summary = state_->rounds.summary()) return *summary;
  return Diagnostic{.message = "the simulation has trials left"};
}

Expected<std::string> tally_trials(const SimulationModel& model, std::string_view plan,
                                   std::uint64_t first, std::uint64_t count,
                                   const Control& control) {
  const std::optional<analysis::Plan> round = analysis::read_plan(plan);
  if (!round || round->sieves.size() != model.output_count ||
      (round->columns != 0 && round->columns != model.compiled.outputs().size())) {
    return Diagnostic{.message = "this is no plan for this model and this release"};
  }
  if (first < round->first || count > round->count || first - round->first > round->count - count) {
    return Diagnostic{.message = "these trials are not in the round"};
  }
  Expected<analysis::Piece> piece =
      analysis::Trials(model, control, nullptr, first, count).run(*round, first, count);
  if (!piece) return piece.diagnostic();
  return analysis::write_piece(*std::move(piece), plan);
}

}  // namespace filldown
