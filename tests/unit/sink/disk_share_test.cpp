#include "sink/disk_share.h"

#include <gmock/gmock.h>

#include <deque>
#include <utility>

namespace gpuprofile {
namespace {

constexpr int64_t mebibyte = 1 << 20;

/// Lets the processes write a mebibyte each in turn, until all have used up their shares. Returns
/// the part of the disk that they took.
double part_taken_by(int processes, OptionalInt world_size, int64_t disk_bytes) {
  std::deque<DiskShare> logs;
  int64_t free_bytes = disk_bytes;
  for (int i = 0; i < processes; ++i) logs.emplace_back(world_size).measured(free_bytes, 0);
  for (int64_t before = 0; std::exchange(before, free_bytes) != free_bytes;) {
    for (DiskShare& log : logs) {
      if (log.is_used_up(log.size_bytes())) continue;
      free_bytes -= mebibyte;
      log.wrote(mebibyte, log.size_bytes() + mebibyte);
      if (log.wants_measuring(0)) log.measured(free_bytes, 0);
    }
  }
  return 1 - (static_cast<double>(free_bytes) / disk_bytes);
}

TEST(DiskShare, AnyNumberOfLogsTakeAFifthTogether) {
  constexpr int64_t disk_bytes = 100'000 * mebibyte;
  EXPECT_NEAR(part_taken_by(1, {}, disk_bytes), 0.2, 0.02);
  EXPECT_NEAR(part_taken_by(24, {}, disk_bytes), 0.2, 0.02);
  EXPECT_NEAR(part_taken_by(500, 500, disk_bytes), 0.2, 0.02);
}

TEST(DiskShare, ALargeDiskThatOthersFillLeavesTheLogItsMaxSize) {
  DiskShare log({});
  log.measured(10'000'000 * mebibyte, 0);
  log.measured(1'000'000 * mebibyte, 0);
  EXPECT_FALSE(log.is_used_up(2048 * mebibyte));
}

TEST(DiskShare, QueuedTextCountsAtTheSizeThatItWillHave) {
  DiskShare log({});
  log.wrote(10 * mebibyte, mebibyte);
  log.measured(9 * mebibyte, 0);
  // A fifth of 10 MiB holds 20 MiB of text that packs to a tenth.
  EXPECT_FALSE(log.is_used_up(19 * mebibyte));
  EXPECT_TRUE(log.is_used_up(21 * mebibyte));
}

TEST(DiskShare, AllRanksShareTheDestinationOfAScratchFolder) {
  DiskShare log(100);
  log.measured_destination(1000 * mebibyte);
  EXPECT_EQ(log.limit_bytes(), 2 * mebibyte);
}

}  // namespace
}  // namespace gpuprofile
