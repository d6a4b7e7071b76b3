// What the program's threads wait for the collector to do.
#pragma once

#include <atomic>

#include "capture/wakeup.h"

namespace gpuprofile::capture {

/// Programs often abort as soon as they see a GPU fault, so the thread that sees it waits until it
/// is in the log.
struct FaultHandshake {
  /// The driver's code for the first fault.
  std::atomic<int> code = 0;
  Wakeup logged;
};

/// The stages of the end. A signal handler may use it.
struct EndHandshake {
  /// How long an exit waits for the log's file, after it has waited for the GPU.
  static constexpr Duration writer_wait = std::chrono::seconds(2);

  /// SIGTERM has come, and will end the process as soon as the log is closed.
  Wakeup terminated;
  std::atomic<bool> requested = false;
  /// Only the session ends, so it must leave CUPTI and the GPU as it found them.
  std::atomic<bool> process_lives_on = false;
  /// The journals are no longer read.
  Wakeup journals_closed;
  Wakeup done;
};

}  // namespace gpuprofile::capture
