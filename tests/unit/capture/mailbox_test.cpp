#include "capture/collector/mailbox.h"

#include <gtest/gtest.h>

namespace gpuprofile::capture {
namespace {

TEST(Mailbox, ANoteThatKeepsComingLeavesRoomForOthers) {
  Mailbox mailbox;
  for (int i = 0; i < 5000; ++i) mailbox.post(Note{Level::warning, "paused", std::to_string(i)});
  mailbox.post(Note{Level::error, "gpu_fault", "the GPU faulted"});
  const std::vector<Record> notes = mailbox.take().records;
  ASSERT_EQ(notes.size(), 1001);
  EXPECT_EQ(std::get<Note>(notes.back()).code, "gpu_fault");
}

}  // namespace
}  // namespace gpuprofile::capture
