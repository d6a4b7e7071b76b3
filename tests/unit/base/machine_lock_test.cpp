#include "base/machine_lock.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <string>
#include <thread>

namespace gpuprofile {
namespace {

using namespace std::chrono_literals;

std::string own_name() { return "gpuprofile-test-" + std::to_string(getpid()); }

TEST(MachineLock, ExcludesOnlyThoseOfItsName) {
  const MachineLock held(own_name(), 0s);
  EXPECT_FALSE(held.timed_out());
  EXPECT_TRUE(MachineLock(own_name(), 5ms).timed_out());
  EXPECT_FALSE(MachineLock(own_name() + "-other", 0s).timed_out());
}

TEST(MachineLock, IsWaitedFor) {
  std::optional<MachineLock> held(std::in_place, own_name(), 0s);
  const std::jthread releaser([&] {
    std::this_thread::sleep_for(20ms);
    held.reset();
  });
  EXPECT_FALSE(MachineLock(own_name(), 20s).timed_out());
}

TEST(MachineLock, IsNotKeptByAForkedChild) {
  std::optional<MachineLock> held(std::in_place, own_name(), 0s);
  const pid_t child = fork();
  if (child == 0) {
    sleep(30);
    _exit(0);
  }
  ASSERT_GT(child, 0);
  held.reset();
  EXPECT_FALSE(MachineLock(own_name(), 10s).timed_out());
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

}  // namespace
}  // namespace gpuprofile
