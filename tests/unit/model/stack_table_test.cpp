#include "model/stack_table.h"

#include <gtest/gtest.h>

namespace gpuprofile::tool {
namespace {

LaunchStack released_stack(int64_t offset) {
  return {.symbol = "k", .modules = {"app"}, .frames = {0}, .offsets = {offset}};
}

TEST(StackTable, TheHottestStackOutlastsAnyNumberOfOthers) {
  StackTable table;
  constexpr int64_t hot = INT32_MAX;
  LaunchStack only = released_stack(1);
  only.symbol = "a";
  table.add(only);
  for (int64_t offset = 0; offset < 100'000; ++offset) {
    table.add(released_stack(offset));
    if (offset % 50 == 0) table.add(released_stack(hot));
  }
  const std::vector stacks = table.stacks_of("k");
  EXPECT_LE(stacks.size(), StackTable::max_per_kernel);
  EXPECT_EQ(stacks.at(0).addresses.at(0).frame->offset, hot);
  EXPECT_EQ(stacks.at(0).launches, 2000);
  EXPECT_EQ(table.stacks_of("a").size(), 1);
}

TEST(StackTable, AStackThatWasDefinedOnceAndForgottenCanBecomeTheHottest) {
  StackTable table;
  table.add(StackFrame{.frame = 1, .kind = FrameKind::python, .source_file = "train.py"});
  for (int64_t stack = 0; stack < 50'000; ++stack) {
    table.add(CallStack{.stack = stack, .frames = {1}});
    table.add(LaunchStack{.symbol = "k", .stack = stack});
  }
  for (int i = 0; i < 100; ++i) table.add(LaunchStack{.symbol = "k", .stack = 0});
  EXPECT_EQ(table.stacks_of("k").at(0).launches, 100);
}

TEST(StackTable, AStackIsKnownOnceAllOfItIsDefinedInWhateverOrder) {
  StackTable table;
  table.add(LaunchStack{.symbol = "k", .stack = 1});
  table.add(CallStack{.stack = 1, .frames = {2, 3}});
  table.add(
      StackFrame{.frame = 3, .kind = FrameKind::python, .source_file = "train.py", .line = 7});
  table.add(StackFrame{.frame = 2, .kind = FrameKind::native, .module = 4, .offset = 16});
  EXPECT_TRUE(table.stacks_of("k").empty());

  table.add(Module{.module = 4, .path = "libops.so"});
  const std::vector addresses = table.stacks_of("k").at(0).addresses;
  EXPECT_EQ(addresses.at(0).module->path, "libops.so");
  EXPECT_EQ(addresses.at(1).frame->source_file, "train.py");
  EXPECT_TRUE(table.stacks_of("other").empty());
}

}  // namespace
}  // namespace gpuprofile::tool
