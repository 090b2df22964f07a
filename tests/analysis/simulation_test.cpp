#include "filldown/simulation.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/books.hpp"

namespace filldown::analysis_test {
namespace {

class Simulating : public testing::Test {
 protected:
  SimulationModel model_of(const std::vector<std::string>& entries, const std::string& outputs) {
    book = column_book(entries);
    return *compile_simulation(book, engine, areas(book, outputs));
  }

  std::string refusal_of(const std::string& distribution) {
    book = column_book({"1", "=A1*2"});
    if (auto refusal = vary(book, *book.find_target("A1"), distribution)) return refusal->message;
    const auto model = compile_simulation(book, engine, areas(book, "A2"), areas(book, "A1"));
    return model ? "" : model.diagnostic().message;
  }

  Engine engine{{.cache_dir = ""}};
  Workbook book;
};

TEST_F(Simulating, EachShortFormHasItsMeanAndVariance) {
  const std::tuple<std::string, double, double> forms[] = {
      {"normal(5%, 2%)", 0.05, 0.0004},
      {"Uniform(-1, A2+1)", 1.5, 25.0 / 12},
      {"lognormal(0, 0.25)", std::exp(0.03125), (std::exp(0.0625) - 1) * std::exp(0.0625)},
      {"triangular(-1, 0, 4)", 1, 21.0 / 18},
      {"pert(0, 1, 8)", 2, 12.0 / 7},
      {"discrete({1,9,2,4}, {20%,0,50%,30%})", 2.4, 1.24},
      {"discrete(A2:A3)", 4, 1},
      {"uniform(2024-01-01, 2024-01-13)", 45298, 12},
      {"discrete({2024-01-01, 2024-01-03})", 45293, 1},
      {"=RAND()+RAND()+RAND()", 1.5, 0.25}};
  for (const auto& [form, mean, variance] : forms) {
    SCOPED_TRACE(form);
    book = column_book({"1", "3", "5"});
    ASSERT_FALSE(vary(book, *book.find_target("A1"), form));
    const auto model = compile_simulation(book, engine, areas(book, "A1"));
    const OutputSummary output = simulate(*model, {.trials = 4000})->outputs[0];
    EXPECT_EQ(output.numbers, 4000);
    EXPECT_NEAR(output.mean, mean, 4 * output.standard_error);
    EXPECT_NEAR(output.stdev * output.stdev / variance, 1, 0.1);
  }
}

TEST_F(Simulating, ARangeOfDiscreteValuesIsOnTheSheetOfTheCellThatVaries) {
  book = column_book({"1", "3"});
  ASSERT_TRUE(book.add_sheet("Jan 24"));
  ASSERT_FALSE(book.set_value({1, 1, 0}, 7.0));
  for (const auto& [form, value] : {std::pair("discrete(A2)", 7.0), {"discrete(Data!A2)", 3.0}}) {
    ASSERT_FALSE(vary(book, {{1, 0, 0, 1, 1}}, form));
    book.recalculate(engine);
    EXPECT_EQ(book.value({1, 0, 0}), CellValue(value)) << form;
  }
}

TEST_F(Simulating, RefusesWhatCannotBeMeant) {
  const std::pair<std::string, std::string> cases[] = {{"normal(1)", "normal(mean, deviation)"},
                                                       {"normal(1,2)*normal(1,2)", "by itself"},
                                                       {"normal(1,0)", "above 0"},
                                                       {"lognormal(2500,500)", "logarithm"},
                                                       {"pert(1,3,2)", "must rise"},
                                                       {"uniform(1,1)", "must rise"},
                                                       {"discrete(1,2)", "write discrete("},
                                                       {"discrete({1,2},{1})", "a weight for each"},
                                                       {"discrete({1,2},{1,-1})", "not below 0"},
                                                       {"discrete(A2)", "holds no constant"},
                                                       {"norml(1,2)", "unknown function norml"},
                                                       {"normal(A1,2)", "its own value"},
                                                       {"NOW()", "nothing varies"}};
  for (const auto& [form, part] : cases) {
    EXPECT_NE(refusal_of(form).find(part), std::string::npos) << form << ": " << refusal_of(form);
  }
}

TEST_F(Simulating, RefusesOnlyOutputsThatNoRandomCellCanReach) {
  book = column_book({"=RAND()", "=1+1", R"(=INDIRECT("A1"))"});
  EXPECT_FALSE(compile_simulation(book, engine, areas(book, "A2")));
  EXPECT_TRUE(compile_simulation(book, engine, areas(book, "A3")));
}

TEST_F(Simulating, CountsErrorsAndTextsApartAndReplaysATrial) {
  const SimulationModel model =
      model_of({"=RAND()", R"(=IF(A1<0.2,1/0,IF(A1<0.3,"x",-A1)))", "=A1>0.5"}, "A2:A3");
  std::vector<double> draws;
  const auto summary = simulate(model, {500, 7}, {}, [&](const Samples& samples) {
    EXPECT_EQ(samples.first, draws.size());
    draws.insert(draws.end(), samples.columns[2].numbers.begin(), samples.columns[2].numbers.end());
    return std::nullopt;
  });
  const auto below = [&](double x) {
    return std::ranges::count_if(draws, [&](double u) { return u < x; });
  };
  const OutputSummary& output = summary->outputs[0];
  EXPECT_EQ(output.errors, below(0.2));
  EXPECT_EQ(output.numbers, 500 - below(0.3));
  EXPECT_EQ(output.others, below(0.3) - below(0.2));
  EXPECT_EQ(output.correlations, std::vector{-1.0});
  EXPECT_EQ(summary->outputs[1].mean, static_cast<double>(500 - below(0.5)) / 500);

  book.recalculate(engine, {.seed = 7, .number = output.min_trial});
  EXPECT_EQ(book.value({0, 1, 0}), CellValue(output.min));
  book.recalculate(engine, {.seed = 7, .number = output.error_trial});
  EXPECT_EQ(book.value({0, 1, 0}), CellValue(Error::div0));
}

TEST_F(Simulating, AnyCutInAnyOrderGivesTheBitsOfALocalRun) {
  // So many outputs make the first round short.
  const SimulationModel model = model_of({"=RAND()", "=EXP(A1*30)-1000"}, "A2:A2200");
  const SimulationOptions options = {1200, 3};
  const OutputSummary local = simulate(model, options, {.threads = 2})->outputs[0];

  Simulation simulation = *Simulation::start(model, options);
  int rounds = 0;
  for (; const auto round = simulation.round(); ++rounds) {
    EXPECT_FALSE(simulation.summary());
    EXPECT_FALSE(tally_trials(model, round->plan, round->first, round->count + 1));
    const std::string rest = *tally_trials(model, round->plan, round->first + 7, round->count - 7);
    EXPECT_TRUE(simulation.add(rest.substr(1)));
    EXPECT_FALSE(simulation.add(rest));
    EXPECT_TRUE(simulation.add(*tally_trials(model, round->plan, round->first, 8)));
    ASSERT_FALSE(
        simulation.add(*tally_trials(model, round->plan, round->first, 7, {.threads = 1})));
  }
  EXPECT_EQ(rounds, 2);
  const auto figures = [](const OutputSummary& each) {
    return std::tie(each.mean, each.stdev, each.min_trial, each.max, each.percentiles,
                    each.histogram.edges, each.histogram.counts, each.correlations);
  };
  EXPECT_EQ(figures(simulation.summary()->outputs[0]), figures(local));
}

TEST_F(Simulating, StopsWhenProgressSaysSo) {
  int calls = 0;
  const Control control = {.progress = [&](std::uint64_t, std::uint64_t) { return ++calls < 2; }};
  const auto summary = simulate(model_of({"=RAND()"}, "A1"), {1'000'000'000}, control);
  EXPECT_EQ(summary.diagnostic().message, "cancelled");
  EXPECT_EQ(calls, 2);
}

}  // namespace
}  // namespace filldown::analysis_test
