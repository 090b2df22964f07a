#include <gtest/gtest.h>

#include <ctime>

#include "opencl/program_cache.hpp"
#include "trial.hpp"

namespace filldown::opencl {
namespace {

TEST(SharedProgram, AKernelThatFailsDoesNotTakeTheOthersWithIt) {
  Device device;
  ASSERT_FALSE(device.open(find_devices().at(0)));
  ProgramCache programs({"", "programs", 0}, 8);
  const std::vector<std::string> texts = {"__kernel void k0(__global int* p) { *p = 1; }\n",
                                          "__kernel void k1(__global int* p) { *p = nothing; }\n",
                                          "__kernel void k2(__global int* p) { *p = 2; }\n"};
  std::vector<Wanted> wanted;
  for (const std::string& text : texts) {
    const Recipe recipe(device.facts, "k" + std::to_string(wanted.size()), text);
    wanted.push_back({programs.find(recipe).get(), text});
  }
  programs.build_together(wanted, device);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "nothing",
                      programs.make_ready(*wanted[1].executable, device).build_log);
  EXPECT_FALSE(programs.make_ready(*wanted[0].executable, device));
  EXPECT_FALSE(programs.make_ready(*wanted[2].executable, device));
}

TEST(Compiler, PrintsNoWarning) {
  Device device;
  ASSERT_FALSE(device.open(find_devices().at(0)));
  ProgramCache programs({}, 1);
  // The name keeps the program out of the driver's own cache.
  const std::string name = "k" + std::to_string(std::time(nullptr));
  const Recipe recipe(device.facts, name,
                      "__kernel void " + name + "(__global char* p) { *p = 999; }");
  testing::internal::CaptureStderr();
  const Refusal refusal = programs.make_ready(*programs.find(recipe), device);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_FALSE(refusal);
}

}  // namespace
}  // namespace filldown::opencl
