#include "model/catalog.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace gpuprofile::tool {
namespace {

static_assert(!std::is_convertible_v<int, ProcessId> && !std::is_convertible_v<NameId, RangeId> &&
              !std::is_convertible_v<RangeId, ProcessId>);

Kernel launch_of(std::string_view name, std::string_view symbol, RangePath ranges = {}) {
  return {{.name = name, .start_ns = 10, .gpu_ns = 5, .ranges = ranges}, symbol};
}

RC_GTEST_PROP(NameMap, AgreesWithAnOrderedMap, (const std::vector<uint8_t>& keys)) {
  NameMap<int> counts;
  std::map<NameId, int> expected;
  for (const uint32_t key : keys) {
    // Many share their low bits, and so their first slot.
    const NameId id{(key << 24U) | (key % 3)};
    RC_ASSERT((counts.find(id) != nullptr) == expected.contains(id));
    RC_ASSERT(++counts[id] == ++expected[id]);
  }
  RC_ASSERT(decltype(expected)(counts.begin(), counts.end()) == expected);
}

TEST(Catalog, AKernelHasOneNameInAllProcessesAndAllKindsOfRecord) {
  Catalog catalog;
  const Ids first = catalog.add("p", launch_of("gemm", "a1"));
  const Ids second = catalog.add("q", Summary{.name = "gemm", .symbol = "a1"});
  const Ids third = catalog.add("p", Recent{{.name = "gemm"}, "a1"});
  EXPECT_EQ(first.name, second.name);
  EXPECT_EQ(first.name, third.name);
  EXPECT_EQ(&catalog.names[first.name->id], first.name);
  EXPECT_EQ(first.process, third.process);
  EXPECT_EQ(catalog.processes[second.process].proc, "q");
}

TEST(Catalog, KernelsThatDifferInNameOrInSymbolAreApart) {
  Catalog catalog;
  const NameId id = catalog.add("p", launch_of("gemm", "a1")).name->id;
  EXPECT_NE(catalog.add("p", launch_of("gemm", "b2")).name->id, id);
  EXPECT_NE(catalog.add("p", launch_of("gemv", "a1")).name->id, id);
  EXPECT_NE(catalog.add("p", launch_of("gemm", "")).name->id, id);
  EXPECT_EQ(catalog.names[id].text, "gemm");
}

TEST(Catalog, ANameStaysWhereItIsAndItsIdDoesNotDependOnWhatCameBefore) {
  Catalog catalog;
  const Name* early = catalog.add("p", launch_of("early", "")).name;
  for (int number = 0; number < 1000; ++number)
    catalog.add("p", launch_of(std::to_string(number), ""));
  EXPECT_EQ(catalog.add("p", launch_of("early", "")).name, early);
  EXPECT_EQ(catalog.add("p", launch_of("late", "")).name->id, Names().intern("late").id);
}

TEST(Catalog, KnowsWhichKernelsCommunicate) {
  Catalog catalog;
  EXPECT_EQ(catalog.add("p", launch_of("ncclDevKernel_AllReduce", "")).name->role,
            Role::rendezvous);
  EXPECT_EQ(catalog.add("p", launch_of("gemm", "")).name->role, Role::compute);
}

TEST(Catalog, ARangeAndTheWorkInsideItShareAnId) {
  Catalog catalog;
  const std::array<std::string_view, 2> path{"step_1", "forward"};
  const std::array<std::string_view, 1> next_step{"step_2"};
  const RangeId id = catalog.add("p", launch_of("k", "", path)).range;
  EXPECT_EQ(catalog.add("p", Range{.name = "forward", .ranges = next_step}).range, id);
  EXPECT_EQ(catalog.ranges.path_text(id), "step_* > forward");
}

TEST(Catalog, WorkWithNoPlaceInTimeAddsNoRange) {
  Catalog catalog;
  const std::array<std::string_view, 1> path{"step"};
  EXPECT_EQ(catalog.add("p", Kernel{{.name = "k", .ranges = path}}).range, RangeTree::root);
  EXPECT_EQ(catalog.ranges.size(), 1);
}

TEST(Catalog, AProcessIsSeenFromItsEarliestTimeToItsLatestEnd) {
  Catalog catalog;
  catalog.add("p", Kernel{{.start_ns = 100, .gpu_ns = 50, .launch_ns = 70, .cpu_ns = 5}});
  const ProcessId id = catalog.add("p", Heartbeat{120}).process;
  EXPECT_EQ(catalog.processes[id].first_seen_ns, 70);
  EXPECT_EQ(catalog.processes[id].last_seen_ns, 150);
}

}  // namespace
}  // namespace gpuprofile::tool
