// `thread_stack` lines: where each Python thread is, when work has stalled or faulted.
#pragma once

#include "capture/stacks/stack_taker.h"
#include "capture/stacks/stack_writer.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class ThreadDump {
 public:
  ThreadDump(StackTaker& taker, StackWriter& writer, Log& log, Notify notify)
      : taker_(taker), writer_(writer), log_(log), notify_(std::move(notify)) {}

  /// `time_ns` is from the epoch. Outside Python programs it does nothing.
  void write(int64_t time_ns);

 private:
  StackTaker& taker_;
  StackWriter& writer_;
  Log& log_;
  Notify notify_;
};

}  // namespace gpuprofile::capture
