#include "model/spill/spilling_sorter.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace gpuprofile::tool {
namespace {

RC_GTEST_PROP(SpillingSorter, AgreesWithSortHoweverLittleMemoryItHas, (std::vector<int> values)) {
  SpillingSorter<int> sorter(*rc::gen::element<size_t>(1, 8, 28, 100, 4096));
  for (const int value : values) sorter.add(value);
  std::vector<int> drained;
  sorter.drain([&](int value) { drained.push_back(value); });
  std::ranges::sort(values);
  RC_ASSERT(drained == values);
}

RC_GTEST_PROP(SpillingSorter, MergedSortersGiveAllTheirValuesInOrder,
              (const std::vector<std::vector<int>>& parts)) {
  const auto max_bytes = *rc::gen::element<size_t>(1, 28, 100, 4096);
  SpillingSorter<int> all(max_bytes);
  std::vector<int> expected;
  for (const std::vector<int>& values : parts) {
    SpillingSorter<int> part(max_bytes);
    for (const int value : values) part.add(value);
    all.merge(std::move(part));
    expected.insert(expected.end(), values.begin(), values.end());
  }
  std::vector<int> drained;
  all.drain([&](int value) { drained.push_back(value); });
  std::ranges::sort(expected);
  RC_ASSERT(drained == expected);
}

RC_GTEST_PROP(SpillingSorter, InAnyOrderGivesBackEachValueOnce, (std::vector<int> values)) {
  SpillingSorter<int, AnyOrder> list(28);
  for (const int value : values) list.add(value);
  std::vector<int> drained;
  list.drain([&](int value) { drained.push_back(value); });
  RC_ASSERT(std::ranges::is_permutation(drained, values));
}

}  // namespace
}  // namespace gpuprofile::tool
