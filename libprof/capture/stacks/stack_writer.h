// Writes the modules, frames and stacks that the log lacks.
#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "record/interning.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class StackWriter {
 public:
  /// `is_detailed` says whether launches still get lines of their own.
  StackWriter(Log& log, std::function<bool()> is_detailed)
      : log_(log), is_detailed_(std::move(is_detailed)) {}

  /// The ids of frames, innermost first. Empty if the log has no room for a new one.
  using Frames = std::vector<int64_t>;
  Frames write_frames(std::span<const StackFrame> frames);
  Frames write_frames(std::span<const uintptr_t> return_addresses);

  /// The stack's id. Empty if it has no frames, or the log has no room for a new one.
  OptionalInt write(const Frames& frames);

 private:
  /// Sets `is_missing_` if there is no room.
  void define(int64_t id, const Record& record);

  Log& log_;
  std::function<bool()> is_detailed_;
  const Define define_ = [this](int64_t id, const Record& record) { define(id, record); };
  std::unordered_set<int64_t> written_;
  bool is_missing_ = false;
};

}  // namespace gpuprofile::capture
