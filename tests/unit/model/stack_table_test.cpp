#include "model/stack_table.h"

#include <gtest/gtest.h>

namespace gpuprofile::tool {
namespace {

LaunchStack released_stack(int64_t offset) {
  return {.symbol = "k", .modules = {"app"}, .frames = {0}, .offsets = {offset}};
}

TEST(StackTable, AKernelsStacksComeByHowOftenTheyWereTaken) {
  StackTable table;
  for (const int64_t offset : {1, 2, 2, 3, 2, 3}) table.add(released_stack(offset));
  std::vector<std::pair<OptionalInt, int64_t>> found;
  for (const auto& [stack, launches] : table.native_stacks_of("k"))
    found.emplace_back(table.frames_of(stack).at(0)->offset, launches);
  EXPECT_EQ(found, (decltype(found){{2, 3}, {3, 2}, {1, 1}}));
  EXPECT_TRUE(table.native_stacks_of("other").empty());
}

TEST(StackTable, StacksThatShareFramesStayApart) {
  constexpr int64_t frames = 50;
  StackTable table;
  for (int64_t frame = 0; frame < frames; ++frame) table.add(StackFrame{.frame = frame});
  const auto frames_in = [](int64_t stack) {
    return std::vector{stack % frames, stack / frames % frames, stack / frames / frames};
  };
  for (int64_t stack = 0; stack < frames * frames * frames; ++stack)
    table.add(CallStack{.stack = stack, .frames = frames_in(stack)});
  for (int64_t stack = 0; stack < frames * frames * frames; ++stack) {
    std::vector<int64_t> found;
    for (const StackFrame* frame : table.frames_of(stack)) found.push_back(frame->frame);
    ASSERT_EQ(found, frames_in(stack));
  }
}

TEST(StackTable, AStackIsKnownOnceAllOfItIsDefinedInWhateverOrder) {
  StackTable table;
  table.add(CallStack{.stack = 1, .frames = {2, 3}});
  table.add(
      StackFrame{.frame = 3, .kind = FrameKind::python, .source_file = "train.py", .line = 7});
  table.add(StackFrame{.frame = 2, .kind = FrameKind::native, .module = 4, .offset = 16});
  EXPECT_TRUE(table.frames_of(1).empty());

  table.add(Module{.module = 4, .path = "libops.so"});
  const std::vector frames = table.frames_of(1);
  EXPECT_EQ(table.module_of(*frames.at(0))->path, "libops.so");
  EXPECT_EQ(frames.at(1)->source_file, "train.py");
}

TEST(StackTable, PastItsLimitNewStacksAreLeftOutAndOldOnesStay) {
  StackTable table;
  table.add(StackFrame{.frame = 1});
  constexpr auto limit = static_cast<int64_t>(StackTable::max_stacks);
  for (int64_t stack = 0; stack < limit; ++stack) table.add(CallStack{stack, {1}});
  table.add(CallStack{0, {1}});
  EXPECT_FALSE(table.overflowed());

  table.add(CallStack{limit, {1}});
  EXPECT_TRUE(table.overflowed());
  EXPECT_TRUE(table.frames_of(limit).empty());
  EXPECT_EQ(table.frames_of(0).size(), 1);
}

}  // namespace
}  // namespace gpuprofile::tool
