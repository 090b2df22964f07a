// A finished simulation, as people read it.
#pragma once

#include <string>
#include <vector>

#include "filldown/simulation.hpp"
#include "models.hpp"

namespace filldown::cli {

struct Simulated {
  struct Column {
    std::string name;
    /// The text beside a cell that has only an address.
    std::string label = {};

    std::string caption() const { return label.empty() ? name : name + " (" + label + ')'; }
  };

  std::vector<Column> outputs;
  std::vector<Column> varied;
  SimulationOptions options;
  SimulationSummary summary = {};
};

struct Figure {
  std::string name;
  std::string value;
  std::string note = {};
};

std::vector<Figure> figures_of(const Simulated& simulated, const OutputSummary& output);

struct Driver {
  std::string caption;
  double correlation = 0;
};

/// The strongest first, and at most so many.
std::vector<Driver> drivers_of(const Simulated& simulated, const OutputSummary& output,
                               std::size_t most);

/// Such as `10,000 trials, seed 7`.
std::string headline_of(const Simulated& simulated);
std::string terminal_text(const Simulated& simulated);
/// A whole page, which needs no other file and no script.
std::string html_page(const Simulated& simulated, const std::string& title,
                      const std::string& edits);

}  // namespace filldown::cli
