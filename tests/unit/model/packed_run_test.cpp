#include "model/spill/packed_run.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>

namespace gpuprofile::tool {
namespace {

template <class T>
std::vector<T> unpacked(PackedRun<T>& run, size_t memory_bytes) {
  std::vector<T> values;
  for (bool more = run.begin(memory_bytes); more; more = run.advance())
    values.push_back(run.value());
  return values;
}

/// No whole number of words.
using Odd = std::array<uint32_t, 5>;

RC_GTEST_PROP(PackedRun, GivesBackEachRunOfAFile, (const std::vector<std::vector<Odd>>& series)) {
  SpillFile file;
  std::vector<PackedRun<Odd>> runs;
  runs.reserve(series.size());
  for (const std::vector<Odd>& values : series) runs.emplace_back(values, file);
  const auto memory_bytes = *rc::gen::inRange<size_t>(0, 200);
  for (size_t i = 0; i < series.size(); ++i)
    RC_ASSERT(unpacked(runs[i], memory_bytes) == series[i]);
}

TEST(SpillFile, GivesBackAnyStretchWhetherItIsOnDiskOrInMemoryOrBoth) {
  std::vector<uint32_t> numbers(1'500'000);
  std::iota(numbers.begin(), numbers.end(), 0);
  SpillFile file;
  for (size_t at = 0; at < numbers.size(); at += 1000)
    file.append(std::as_bytes(std::span(numbers).subspan(at, 1000)));
  ASSERT_EQ(file.size(), numbers.size() * sizeof(uint32_t));
  for (const size_t count : {1, 100'000, 1'500'000}) {
    for (const size_t from : {size_t{0}, numbers.size() - count}) {
      std::vector<uint32_t> read(count);
      file.read(from * sizeof(uint32_t), std::as_writable_bytes(std::span(read)));
      EXPECT_TRUE(std::ranges::equal(read, std::span(numbers).subspan(from, count)));
    }
  }
}

TEST(PackedRun, KeepsStepsOfEveryLengthUpAndDown) {
  std::vector<uint64_t> values;
  for (unsigned bit = 0; bit < 64; ++bit)
    values.insert(values.end(), {0, uint64_t{1} << bit, 0, ~uint64_t{0} << bit, UINT64_MAX});
  SpillFile file;
  PackedRun<uint64_t> run(values, file);
  EXPECT_EQ(unpacked(run, 50), values);
}

TEST(PackedRun, TakesRoomOnlyForWhatChanges) {
  std::vector<std::array<int64_t, 8>> events;
  events.reserve(10'000);
  for (int64_t i = 1; i <= 10'000; ++i) events.push_back({i * 5000, -i * 100});
  SpillFile file;
  PackedRun<std::array<int64_t, 8>> run(events, file);
  EXPECT_EQ(file.size(), events.size() * (4 + 2 + 1));
  EXPECT_EQ(unpacked(run, SIZE_MAX), events);
}

}  // namespace
}  // namespace gpuprofile::tool
