// Models with their scenarios: the benchmark's own five, or a workbook.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/scenario_table.hpp"
#include "filldown/workbook.hpp"

namespace filldown::bench {

inline constexpr std::array<std::string_view, 5> standard_models = {"savings", "dcf", "buyout",
                                                                    "term_life", "quote"};

struct Model {
  /// Gives the same workbook each time.
  std::function<Expected<Workbook>()> open;
  Recalculation settings = {};
  std::vector<Area> inputs = {};
  std::vector<Area> outputs = {};
  /// One for each input, with an element for each scenario.
  std::vector<cli::ValueColumn> columns = {};
  std::size_t count = 0;
  std::unique_ptr<InternedTexts> texts = std::make_unique<InternedTexts>();
};

/// One of `standard_models`.
Model standard_model(std::string_view name, std::size_t count, std::uint64_t seed);

/// With no table, the inputs are the numbers that formulas read. Each of `count` scenarios moves
/// the fractions among them by up to 5%, and one whole number by 1. With no outputs, they are the
/// formulas that nothing reads.
Expected<Model> model_in_file(const std::string& path, const std::string& table,
                              const std::vector<std::string>& outputs, std::size_t count,
                              std::uint64_t seed);

}  // namespace filldown::bench
