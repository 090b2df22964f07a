#include "simulated.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "display.hpp"

namespace filldown::cli {
namespace {

constexpr std::size_t most_terminal_pictures = 4;
constexpr std::size_t most_histogram_lines = 16;
constexpr double bar_characters = 40;

std::string terminal_histogram(const OutputSummary& output) {
  const auto& [edges, counts, below, above] = output.histogram;
  const std::size_t step = (counts.size() + most_histogram_lines - 1) / most_histogram_lines;
  const double width = edges[1] - edges[0];
  std::vector<std::pair<std::string, std::uint64_t>> lines;
  if (below > 0) lines.emplace_back("less", below);
  for (std::size_t bin = 0; bin < counts.size(); bin += step) {
    const auto joined = std::span(counts).subspan(bin, std::min(step, counts.size() - bin));
    lines.emplace_back(show_figure(edges[bin], width), std::reduce(joined.begin(), joined.end()));
  }
  if (above > 0) lines.emplace_back(show_figure(edges.back(), width) + '+', above);

  std::uint64_t tallest = 0;
  for (const auto& [start, count] : lines) tallest = std::max(tallest, count);
  std::string text = fmt::format("\n  {:>14}\n", "from");
  for (const auto& [start, count] : lines) {
    const double length =
        bar_characters * static_cast<double>(count) / static_cast<double>(tallest);
    text += fmt::format("  {:>14} |{} {}\n", start, std::string(std::lround(length), '#'),
                        show_share(count, output.numbers));
  }
  return text;
}

}  // namespace

std::vector<Figure> figures_of(const Simulated& simulated, const OutputSummary& output) {
  const std::uint64_t trials = simulated.options.trials;
  const auto show = [&](double x) { return show_figure(x, output.standard_error); };
  std::vector<Figure> figures;
  if (output.numbers > 0) {
    figures = {{"mean", show(output.mean)},
               {"standard error", show_figure(output.standard_error)},
               {"deviation", show_figure(output.stdev)},
               {"minimum", show(output.min), fmt::format("trial {}", output.min_trial)}};
    for (std::size_t i = 0; i < output.percentiles.size(); ++i) {
      figures.push_back({fmt::format("percentile {}", simulated.options.percentiles[i]),
                         show(output.percentiles[i])});
    }
    figures.push_back({"maximum", show(output.max), fmt::format("trial {}", output.max_trial)});
    for (const auto& [value, below, above] : output.thresholds) {
      figures.push_back({"below " + show_value(value), show_share(below, output.numbers)});
      figures.push_back({"above " + show_value(value), show_share(above, output.numbers)});
    }
  }
  const auto left_out = [&](std::uint64_t count) {
    return show_share(count, trials) + ", left out of the figures";
  };
  figures.push_back({"errors", show_figure(static_cast<double>(output.errors))});
  if (output.errors > 0) {
    figures.back().note =
        fmt::format("{}; first in trial {}", left_out(output.errors), output.error_trial);
  }
  if (output.others > 0) {
    figures.push_back({"texts and blanks", show_figure(static_cast<double>(output.others)),
                       left_out(output.others)});
  }
  return figures;
}

std::vector<Driver> drivers_of(const Simulated& simulated, const OutputSummary& output,
                               std::size_t most) {
  std::vector<Driver> drivers;
  for (std::size_t i = 0; i < output.correlations.size(); ++i) {
    if (std::isnan(output.correlations[i])) continue;
    drivers.push_back({simulated.varied[i].caption(), output.correlations[i]});
  }
  std::ranges::stable_sort(drivers, {},
                           [](const Driver& each) { return -std::abs(each.correlation); });
  drivers.resize(std::min(drivers.size(), most));
  return drivers;
}

std::string headline_of(const Simulated& simulated) {
  return fmt::format("{}, seed {}", count_of(simulated.options.trials, "trial"),
                     simulated.options.seed);
}

std::string terminal_text(const Simulated& simulated) {
  std::string text = headline_of(simulated) + '\n';
  for (std::size_t i = 0; i < simulated.outputs.size(); ++i) {
    const OutputSummary& output = simulated.summary.outputs[i];
    text += '\n' + one_line(simulated.outputs[i].caption()) + '\n';
    for (const auto& [name, value, note] : figures_of(simulated, output)) {
      text += fmt::format("  {:16} {:>14}{}{}\n", name, value, note.empty() ? "" : "   ", note);
    }
    if (simulated.outputs.size() > most_terminal_pictures || output.numbers == 0) continue;
    text += terminal_histogram(output);
    const std::vector<Driver> drivers = drivers_of(simulated, output, 8);
    if (!drivers.empty()) text += "\n  rank correlation\n";
    for (const auto& [caption, correlation] : drivers) {
      text += fmt::format("  {:+14.2f}  {}\n", correlation, one_line(caption, 60));
    }
  }
  return text;
}

}  // namespace filldown::cli
