// Writes the modules, frames and stacks that the log lacks.
#pragma once

#include <set>

#include "capture/stacks/native_frames.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class StackWriter {
 public:
  explicit StackWriter(Log& log) : log_(log) {}

  /// Returns the stack's id.
  int64_t write(std::span<const uintptr_t> return_addresses) {
    const Define define = [this](int64_t id, const Record& record) {
      if (lasting_.contains(id)) return;
      if (lasting_.size() < lasting_definitions) lasting_.insert(id);
      log_.write(record);
    };
    return intern(CallStack{.frames = intern_native_frames(return_addresses, define)}, define);
  }

 private:
  Log& log_;
  std::set<int64_t> lasting_;
};

}  // namespace gpuprofile::capture
