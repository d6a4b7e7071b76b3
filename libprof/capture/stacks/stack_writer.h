// Writes each module, frame and stack once.
#pragma once

#include "base/use_counts.h"
#include "capture/stacks/native_frames.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class StackWriter {
 public:
  /// Beyond this many ids, the less used are forgotten, and written again if they come again.
  static constexpr size_t max_remembered = 1U << 15U;

  explicit StackWriter(Log& log) : log_(log) {}

  /// Returns the stack's id.
  int64_t write(std::span<const uintptr_t> return_addresses) {
    // What was written may not be in the file, if lines were dropped or the log has moved.
    const std::string path = std::exchange(path_, log_.path());
    const int64_t dropped = std::exchange(dropped_, log_.dropped());
    if (dropped != dropped_ || (!path.empty() && path != path_))
      written_ = UseCounts<int64_t>(max_remembered);
    const Define write_if_new = [this](int64_t id, const Record& record) {
      if (written_.add(id)) log_.write(record);
    };
    return intern(CallStack{.frames = intern_native_frames(return_addresses, write_if_new)},
                  write_if_new);
  }

 private:
  Log& log_;
  std::string path_;
  int64_t dropped_ = 0;
  UseCounts<int64_t> written_{max_remembered};
};

}  // namespace gpuprofile::capture
