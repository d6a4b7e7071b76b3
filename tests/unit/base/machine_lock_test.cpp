#include "base/machine_lock.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <string>

namespace gpuprofile {
namespace {

std::string own_name() { return "gpuprofile-test-" + std::to_string(getpid()); }

TEST(MachineLock, ExcludesThoseOfItsNameWhileItLasts) {
  std::optional<MachineLock> held(own_name());
  EXPECT_FALSE(held->was_refused());
  EXPECT_TRUE(MachineLock(own_name()).was_refused());
  EXPECT_FALSE(MachineLock(own_name() + "-other").was_refused());
  held.reset();
  EXPECT_FALSE(MachineLock(own_name()).was_refused());
}

TEST(MachineLock, IsNotKeptByAForkedChild) {
  std::optional<MachineLock> held(own_name());
  const pid_t child = fork();
  if (child == 0) _exit(raise(SIGSTOP));
  ASSERT_GT(child, 0);
  waitpid(child, nullptr, WUNTRACED);
  held.reset();
  EXPECT_FALSE(MachineLock(own_name()).was_refused());
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

}  // namespace
}  // namespace gpuprofile
