#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "bench/models.hpp"
#include "model/running.hpp"

namespace filldown::model_test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Kernels : public testing::Test {
 protected:
  /// Returns the kernel's own text.
  std::string same_on_both(Workbook book, std::span<const Area> inputs,
                           std::span<const Area> outputs, const std::vector<Row>& scenarios,
                           Recalculation settings = {}) {
    settings.backend = Backend::opencl;
    const CompiledModel model = *book.compile(engine, inputs, outputs, settings);
    const Ran on_device = run(model, scenarios, {.first = 5, .seed = 9});
    EXPECT_EQ(on_device.outcome.scenarios.opencl, scenarios.size())
        << on_device.outcome.fallback_reason;
    settings.backend = Backend::cpu;
    const Ran on_cpu =
        run(*book.compile(engine, inputs, outputs, settings), scenarios, {.first = 5, .seed = 9});
    EXPECT_EQ(on_cpu.outcome.scenarios.cpu, scenarios.size());
    EXPECT_EQ(on_device.rows, on_cpu.rows);
    const std::string source = model.explain().source;
    return source.substr(source.find("__kernel"));
  }

  std::string standard(std::string_view name) {
    const bench::Model model = bench::standard_model(name, 5, 1);
    std::vector<Row> scenarios(model.count);
    for (const auto& [numbers, tags] : model.columns) {
      for (std::size_t k = 0; k < model.count; ++k) {
        scenarios[k].emplace_back(numbers[k]);
        if (tags[k] != Tag::text) continue;
        scenarios[k].back() =
            std::string(model.texts->text(static_cast<std::uint32_t>(numbers[k])));
      }
    }
    return same_on_both(*model.open(), model.inputs, model.outputs, scenarios, model.settings);
  }

  Engine engine;
};

TEST_F(Kernels, SavingsIsOneLoopWithNoArray) {
  const std::string source = standard("savings");
  EXPECT_THAT(source, Not(HasSubstr("held[")));
  EXPECT_LT(std::ranges::count(source, '\n'), 120);
}

TEST_F(Kernels, TermLifeIsLoops) { EXPECT_THAT(standard("term_life"), Not(HasSubstr("switch"))); }
TEST_F(Kernels, DcfHoldsItsFlowsInATable) { EXPECT_THAT(standard("dcf"), HasSubstr("step_table")); }
TEST_F(Kernels, BuyoutIterates) { EXPECT_THAT(standard("buyout"), HasSubstr("step_moved")); }
TEST_F(Kernels, QuoteProbesIndexes) { EXPECT_THAT(standard("quote"), HasSubstr("probe_sorted")); }

TEST_F(Kernels, ALongModelWithNoPatternIsReadFromATable) {
  Entries entries = {{"A1", "1"}, {"B1", "=A1"}};
  const std::vector<std::string> forms = {"+A1", "*0.5", "/3", "-0.25", "*A1/9"};
  for (unsigned row = 2, state = 1; row <= 1500; ++row) {
    state = state * 1'664'525 + 1'013'904'223;
    entries.emplace_back("B" + std::to_string(row),
                         "=B" + std::to_string(row - 1) + forms[(state >> 16) % forms.size()]);
  }
  EXPECT_THAT(same_on_both(book_of(entries), std::vector<Area>{{0, 0, 0, 1, 1}},
                           std::vector<Area>{{0, 1200, 1, 300, 1}}, {{2.0}, {"x"}, {-3.0}}),
              HasSubstr("switch"));
}

TEST_F(Kernels, AModelThatMakesTextSaysWhyItRanOnTheCpu) {
  Workbook book = book_of({{"B1", "=A1&\"!\""}});
  const Ran ran = run(*book.compile(engine, std::vector{*book.find_area("A1")},
                                    std::vector{*book.find_area("B1")}, {Backend::opencl}),
                      {{1.0}});
  EXPECT_EQ(ran.rows[0], Row{"1!"});
  EXPECT_THAT(ran.outcome.fallback_reason, HasSubstr("only on the CPU"));
}

}  // namespace
}  // namespace filldown::model_test
