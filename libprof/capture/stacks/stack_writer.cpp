#include "capture/stacks/stack_writer.h"

#include "capture/stacks/native_frames.h"

namespace gpuprofile::capture {

void StackWriter::define(int64_t id, const Record& record) {
  // Then all are forgotten, and each is written again at its next use.
  constexpr size_t max_remembered = 1U << 17U;
  if (written_.contains(id)) return;
  // A summary is to stay small, whatever the program does.
  if (!is_detailed_() && written_.size() >= lasting_definitions) {
    is_missing_ = true;
    return;
  }
  if (written_.size() == max_remembered) written_.clear();
  written_.insert(id);
  log_.write(record);
}

StackWriter::Frames StackWriter::write_frames(std::span<const StackFrame> frames) {
  Frames ids;
  for (const StackFrame& frame : frames) ids.push_back(intern(frame, define_));
  return std::exchange(is_missing_, false) ? Frames() : ids;
}

StackWriter::Frames StackWriter::write_frames(std::span<const uintptr_t> return_addresses) {
  const Frames ids = intern_native_frames(return_addresses, define_);
  return std::exchange(is_missing_, false) ? Frames() : ids;
}

OptionalInt StackWriter::write(const Frames& frames) {
  if (frames.empty()) return {};
  const int64_t id = intern(CallStack{.frames = frames}, define_);
  return std::exchange(is_missing_, false) ? OptionalInt() : id;
}

}  // namespace gpuprofile::capture
