#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "fuzz/targets.hpp"

namespace filldown::fuzz {
namespace {

void replay(const char* name, void (*target)(std::string_view)) {
  int count = 0;
  const std::filesystem::path folder = std::filesystem::path(FILLDOWN_FUZZ_INPUTS) / name;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    std::ostringstream input;
    input << std::ifstream(file.path(), std::ios::binary).rdbuf();
    EXPECT_NO_THROW(target(input.view())) << file.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(Replay, Formulas) { replay("formula", formula); }
TEST(Replay, TokenArrays) { replay("tokens", tokens); }
TEST(Replay, NumberFormats) { replay("number_format", number_format); }
TEST(Replay, Criteria) { replay("criteria", criteria); }
TEST(Replay, XlsxFiles) { replay("xlsx", xlsx); }
TEST(Replay, OdsFiles) { replay("ods", ods); }
TEST(Replay, CacheEntries) { replay("cache", cache); }
TEST(Replay, IcuPatterns) { replay("icu_pattern", icu_pattern); }
TEST(Replay, TablesOfScenarios) { replay("scenarios", scenarios); }
TEST(Replay, Edits) { replay("edit", edit); }
TEST(Replay, Distributions) { replay("distribution", distribution); }
TEST(Replay, PlansAndTallies) { replay("tally", tally); }

}  // namespace
}  // namespace filldown::fuzz
