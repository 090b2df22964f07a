#include <numeric>

#include "analysis/wire.hpp"
#include "filldown/simulation.hpp"
#include "fuzz/host.hpp"
#include "fuzz/targets.hpp"

namespace filldown::fuzz {
namespace {

constexpr std::uint64_t trials = 12;

SimulationModel sample_model() {
  Workbook book;
  require(book.add_sheet("Data") && !book.set_formula({0, 0, 0}, "=RAND()") &&
              !book.set_formula({0, 1, 0}, "=IF(A1<0.2,NA(),A1)"),
          "the sample can be made");
  const Area output = {0, 1, 0, 1, 1};
  return *compile_simulation(book, engine(), {&output, 1}, {}, {.backend = Backend::cpu});
}

// With a checksum that fits, since the reader looks no further otherwise.
std::string changed(std::string bytes, std::string_view changes, std::string_view context) {
  bytes.resize(bytes.size() - sizeof(std::uint64_t));
  const auto at = [&](std::size_t i) { return static_cast<unsigned char>(changes[i]); };
  for (; changes.size() >= 3; changes.remove_prefix(3)) {
    bytes[(at(0) + 256U * at(1)) % bytes.size()] = changes[2];
  }
  if (changes.size() == 2) bytes.resize(at(0) + 256U * (at(1) % 8U));
  return analysis::with_checksum(std::move(bytes), context);
}

}  // namespace

void tally(std::string_view input) {
  static const SimulationModel model = sample_model();
  if (take_line(input) == "plan") {
    const std::string plan =
        analysis::write_plan({1, 0, trials, 0, {{{0.25, 0.5, 0.75}, {0, 0, 1, 0, 0, 0, 1}}}});
    static_cast<void>(tally_trials(model, changed(plan, input, analysis::plan_format), 0, trials));
    return;
  }
  Simulation simulation = *Simulation::start(model, {trials, 1, {0, 30, 100}, {{0, 0.5}}});
  const std::string plan = simulation.round()->plan;
  static const std::string sound = *tally_trials(model, plan, 0, trials);
  if (simulation.add(changed(sound, input, plan))) {
    require(!simulation.add(sound), "a refusal changes nothing");
  }
  const Expected<SimulationSummary> summary = simulation.summary();
  if (!summary) return;
  const OutputSummary& output = summary->outputs.front();
  const auto& [edges, counts, below, above] = output.histogram;
  require(output.numbers + output.errors + output.others == trials, "each trial is counted");
  require(counts.size() <= 100 &&
              std::reduce(counts.begin(), counts.end(), below + above) == output.numbers,
          "a histogram has each number, in at most 100 bins");
}

}  // namespace filldown::fuzz
