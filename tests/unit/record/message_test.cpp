#include "record/message.h"

#include <gtest/gtest.h>

namespace gpuprofile {
namespace {

TEST(Message, BracesInAnArgumentStayText) {
  constexpr Message message{Level::warning, "code", "cannot open {}: {}."};
  const Note note = message({"a{}b", "it is gone"});
  EXPECT_EQ(note.text, "cannot open a{}b: it is gone.");
  EXPECT_EQ(note.level, Level::warning);
}

}  // namespace
}  // namespace gpuprofile
