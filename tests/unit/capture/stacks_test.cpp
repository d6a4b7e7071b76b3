#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "capture/sources/host_sampling/busy_moments.h"
#include "capture/stacks/python/line_table.h"
#include "capture/stacks/thread_stacks.h"
#include "names/frame_owner.h"

namespace gpuprofile::capture {
namespace {

TEST(FrameOwner, IsToldByTheFile) {
  using enum FrameOwner;
  const std::string hash = "ab" + std::string(49, 'x');
  const std::vector<std::pair<std::string, FrameOwner>> files{
      {"/home/ada/train.py", user},
      {"/home/ada/bin/train", user},
      {"/home/ada/lib/python_tools/data.py", user},
      {"/tmp/ipykernel_42/1234.py", user},
      {"<ipython-input-3-0a1b>", user},
      {"<stdin>", user},
      {"/env/lib/python3.12/site-packages/torch/nn/modules/linear.py", library},
      {"/usr/lib/python3/dist-packages/numpy/core/numeric.py", library},
      {"/usr/lib64/python3.9/threading.py", library},
      {"<frozen importlib._bootstrap>", library},
      {"/env/bin/torchrun", library},
      {"<string>", generated},
      {"<eval_with_key>.12", generated},
      {"/tmp/torchinductor_ada/model.py", generated},
      {"/tmp/torch_geometric.nn.conv.gat_conv_GATConv_propagate_l5gi4e3y.py", generated},
      {"/tmp/layers_Attend_edge_updater_4j3e_ekw.py", generated},
      {"/tmp/label_propagate_v2.py", user},
      {"/scratch/cache/ab/c" + hash + ".py", generated},
      {"/scratch/cache/other/c" + hash + ".py", user},
  };
  for (const auto& [file, owner] : files)
    EXPECT_EQ(owner_of(file, {"/env/bin/python3", "/home/ada/train.py"}), owner) << file;
  EXPECT_EQ(owner_of("<string>", {"python3", "<string>"}), user);
}

TEST(LineTable, AnyBytesGiveALineOrNone) {
  EXPECT_TRUE(rc::check([](const std::string& table, int32_t first_line, uint8_t offset) {
    for (const int minor : {9, 10, 11})
      RC_ASSERT(python::line_in(table, minor, first_line, offset).value_or(1) > 0);
  }));
}

TEST(SlotTable, ASlotThatIsFoundWasLastDefinedForThatStack) {
  const auto table = std::make_unique<SlotTable>();
  std::map<StackSlot, uint64_t> defined;
  int found = 0;
  for (uint64_t step = 0; step < 100'000; ++step) {
    const uint64_t hash = python::Frame::mix(1 + (step % 2 == 0 ? step % 100 : step));
    if (const StackSlot slot = table->find(hash); slot != no_stack) {
      ASSERT_EQ(defined.at(slot), hash);
      ++found;
      continue;
    }
    // A journal that is full refuses some.
    table->add(hash, [&](StackSlot slot) { return step % 7 != 0 && (defined[slot] = hash) != 0; });
  }
  EXPECT_GT(found, 45'000);
}

[[gnu::noinline]] uint64_t hash_of_stack(NativeStacks& stacks) {
  const volatile uint64_t hash = stacks.take().hash;
  return hash;
}

TEST(NativeStacks, TwoCallsAtOneDepthAreToldApart) {
  NativeStacks stacks;
  std::vector<uint64_t> hashes;
  for (int round = 0; round < 2; ++round) {
    hashes.push_back(hash_of_stack(stacks));
    hashes.push_back(hash_of_stack(stacks));
  }
  EXPECT_NE(hashes[0], hashes[1]);
  EXPECT_THAT(hashes, testing::ElementsAre(hashes[0], hashes[1], hashes[0], hashes[1]));
}

TEST(BusyMoments, AMomentIsIdleIfAnyDeviceHadNoWork) {
  constexpr int64_t ms = 1'000'000;
  BusyMoments busy;
  busy.add(0, 6 * ms, 9 * ms);
  busy.add(0, 1 * ms, 3 * ms);
  busy.add(0, 2 * ms, 4 * ms);
  const auto idle_ms = [&] {
    std::vector<int> idle;
    for (int at = 0; at <= 10; ++at) {
      if (busy.was_any_idle(at * ms)) idle.push_back(at);
    }
    return idle;
  };
  EXPECT_THAT(idle_ms(), testing::ElementsAre(0, 5, 10));
  busy.add(1, 0, 7 * ms);
  EXPECT_THAT(idle_ms(), testing::ElementsAre(0, 5, 8, 9, 10));
}

}  // namespace
}  // namespace gpuprofile::capture
