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

}  // namespace
}  // namespace gpuprofile::tool
