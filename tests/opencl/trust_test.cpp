#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "filldown/filldown.h"
#include "mock/mock.hpp"
#include "opencl/binary_store.hpp"
#include "opencl/hash.hpp"
#include "trial.hpp"

namespace filldown::opencl {
namespace {

namespace fs = std::filesystem;
using test::Setting;
using testing::IsSubstring;

// Each test has a driver version that the process has not seen.
class Trusting : public testing::Test {
 protected:
  Trusting() { trial_.output(trial_.counter(1)); }

  std::string problem(EngineOptions options = {}) const {
    options.cache_dir = folder_.path;
    return test::OwnRuntime(options).devices().at(0).problem;
  }

  Setting driver_{"FILLDOWN_MOCK_DRIVER",
                  testing::UnitTest::GetInstance()->current_test_info()->name()};
  test::ScratchFolder folder_;
  test::OwnRuntime runtime_{{.cache_dir = folder_.path}};
  test::Trial trial_{10};
};

TEST_F(Trusting, TheSelfTestRunsOnceAndShowsInNoCounter) {
  const std::int64_t builds = mock::tally().builds;
  EXPECT_TRUE(trial_.agrees_on(runtime_));
  EXPECT_EQ(mock::tally().builds, builds + 2);
  EXPECT_EQ(runtime_.counters().programs_built, 1U);
  EXPECT_EQ(runtime_.counters().kernel_launches, 1U);
  test::OwnRuntime without_disk({.cache_dir = ""});
  EXPECT_TRUE(trial_.agrees_on(without_disk));
  EXPECT_EQ(mock::tally().builds, builds + 3);
}

TEST_F(Trusting, WrongBitsRuleADeviceOutUntilItsDriverChanges) {
  const Setting sloppy("FILLDOWN_MOCK_FLUSH_DENORMALS", "1");
  const Setting gpu("FILLDOWN_MOCK_GPU", "1");
  EXPECT_PRED_FORMAT2(IsSubstring, "failed its self-test", trial_.run(runtime_).reason);
  EXPECT_FALSE(runtime_.devices().at(0).selected);
  EXPECT_EQ(runtime_.counters().kernel_launches, 0U);
  EXPECT_PRED_FORMAT2(IsSubstring, "failed its self-test", problem());
  const Setting update("FILLDOWN_MOCK_DRIVER", "a newer one");
  EXPECT_EQ(problem(), "");
}

TEST_F(Trusting, TheHostsRoundingModeNeitherFailsTheSelfTestNorIsLost) {
  std::fesetround(FE_UPWARD);
  const Refusal refusal = trial_.run(runtime_);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(refusal.reason, "");
  EXPECT_EQ(mode, FE_UPWARD);
}

#ifdef __x86_64__
TEST_F(Trusting, ACompilerThatContractsFailsTheSelfTest) {
  if (!__builtin_cpu_supports("fma")) GTEST_SKIP() << "a CPU device has nothing to contract to";
  const Setting contracts("FILLDOWN_MOCK_CONTRACT", "1");
  EXPECT_PRED_FORMAT2(IsSubstring, "failed its self-test", trial_.run(runtime_).reason);
}
#endif

TEST_F(Trusting, ASelfTestThatDoesNotBuildGivesItsLogAndIsLeftToTheNextEngine) {
  const Setting broken("FILLDOWN_MOCK_BREAK_BUILDS", "1");
  const std::int64_t builds = mock::tally().builds;
  for (int i = 0; i < 4; ++i) {
    EXPECT_PRED_FORMAT2(IsSubstring, "damaged_by_the_mock", trial_.run(runtime_).build_log);
  }
  EXPECT_EQ(mock::tally().builds, builds + 1);
  EXPECT_EQ(problem(), "");
}

TEST_F(Trusting, ThreeFaultsInARowSetADeviceAsideUntilTheCacheIsCleared) {
  const auto fail = [&](int times) {
    const Setting fault("FILLDOWN_MOCK_FAIL_CALL", "clWaitForEvents");
    for (int i = 0; i < times; ++i) EXPECT_TRUE(trial_.run(runtime_));
  };
  for (const int times : {2, 2, 3}) {
    ASSERT_TRUE(trial_.agrees_on(runtime_));
    fail(times);
  }
  const std::int64_t calls = mock::tally().calls;
  EXPECT_PRED_FORMAT2(IsSubstring, "set aside", trial_.run(runtime_).reason);
  EXPECT_EQ(mock::tally().calls, calls);
  EXPECT_PRED_FORMAT2(IsSubstring, "3 times in a row", problem());
  runtime_.clear_cache();
  EXPECT_EQ(problem(), "");
}

TEST_F(Trusting, TheListsMatchPartOfANameOrAPlatform) {
  const DeviceInfo device = runtime_.devices().at(0);
  EXPECT_EQ(problem({.device = device.name.substr(1)}), "");
  EXPECT_EQ(problem({.allowed_devices = {"no such", device.platform}}), "");
  EXPECT_PRED_FORMAT2(IsSubstring, "asked for", problem({.device = "no such"}));
  EXPECT_PRED_FORMAT2(IsSubstring, "allow list", problem({.allowed_devices = {"no such"}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "deny list",
                      problem({.device = device.name, .denied_devices = {device.platform}}));
}

class Store : public testing::Test {
 protected:
  fs::path file(std::string_view key) const { return store_.path_of(key); }

  test::ScratchFolder folder_;
  const std::string binary_ = std::string(1000, 'x');
  BinaryStore store_{folder_.path, "programs", 3500};
};

TEST_F(Store, DropsTheFileUsedLongestAgo) {
  auto time = fs::file_time_type::clock::now() - std::chrono::hours(9);
  for (const char* key : {"a", "b", "c"}) {
    store_.save(key, binary_);
    fs::last_write_time(file(key), time += std::chrono::hours(1));
  }
  ASSERT_EQ(store_.load("a"), binary_);
  store_.save("d", binary_);
  store_.save("too large", std::string(3500, 'x'));
  EXPECT_FALSE(store_.load("b"));
  EXPECT_FALSE(store_.load("too large"));
  for (const char* key : {"a", "c", "d"}) EXPECT_EQ(store_.load(key), binary_) << key;
}

TEST_F(Store, ReadsNoFileOfAnotherRelease) {
  store_.save("a", "text");
  const auto load_as_saved_by = [&](const std::string& release) {
    const std::string contents = "filldown " + release + "\n" + in_hex(1) + "\natext";
    std::ofstream(file("a")) << contents << in_hex(hash_of(contents));
    return store_.load("a");
  };
  EXPECT_EQ(load_as_saved_by(filldown_release()), "text");
  EXPECT_FALSE(load_as_saved_by("0.0.0"));
}

TEST_F(Store, ClearsOnlyItsOwnFiles) {
  store_.save("a", binary_);
  fs::copy_file(file("a"), file("a").string() + ".drafty");
  std::ofstream(folder_.path + "/programs/mine.bin") << "mine";
  CacheUsage usage;
  store_.add_usage(usage);
  EXPECT_EQ(usage.files, 2U);
  EXPECT_EQ(usage.bytes, 2 * fs::file_size(file("a")));
  store_.clear();
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_.path + "/programs"), {}), 1);
  EXPECT_TRUE(fs::exists(folder_.path + "/programs/mine.bin"));
}

TEST_F(Store, HasOneLockAtATime) {
  {
    const FolderLock first = store_.try_lock();
    EXPECT_TRUE(first.is_held());
    EXPECT_FALSE(store_.try_lock().is_held());
  }
  EXPECT_TRUE(store_.try_lock().is_held());
}

TEST_F(Store, GivesAWholeFileOrNoneWhileOtherProcessesSaveAndClear) {
  const auto churn = [&](char filler) {
    for (int i = 0; i < 300; ++i) {
      const std::string key = std::to_string(i % 5);
      store_.save(key, key + std::string(1000, filler));
      const std::optional<std::string> got = store_.load(key);
      if (got && *got != key + std::string(1000, got->back())) return false;
      if (i % 50 == 0) store_.clear();
    }
    return true;
  };
  const pid_t child = fork();
  if (child == 0) _exit(churn('c') ? 0 : 1);
  EXPECT_TRUE(churn('p'));
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Store, AFullDiskLeavesTheOldFileAndNoDraft) {
  store_.save("a", "old");
  const pid_t child = fork();
  if (child == 0) {
    const rlimit limit = {500, 500};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
    store_.save("a", binary_);
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  EXPECT_EQ(store_.load("a"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_.path + "/programs"), {}), 1);
}

}  // namespace
}  // namespace filldown::opencl
