// The thread that looks at where a Python program is while it makes no call to the driver.
#pragma once

#include <deque>

#include "capture/session_state.h"

namespace gpuprofile::capture {

/// Only the GPU's records will show whether it was idle, so this takes a few samples too many.
/// It must outlive its thread, which ends with the session.
class HostSampler {
 public:
  /// It stands for the time from `start_ns` to `end_ns`, when it was taken.
  struct Sample {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    int64_t thread = 0;
    /// Packed. Equal stacks in a row share theirs.
    std::shared_ptr<const std::string> frames;
  };

  HostSampler(SessionState& session, const python::Interpreter& interpreter);

  /// Hands over those that were taken by then, oldest first.
  std::vector<Sample> take(int64_t until_ns);

 private:
  using Threads = std::vector<std::shared_ptr<const CallingThread>>;

  void run();
  /// Returns how long to wait until the next.
  Duration look(int64_t now_ns);
  void sample(const Threads& threads, int64_t start_ns, int64_t now_ns);

  SessionState& session_;
  python::OtherThreads others_;
  int64_t last_look_ns_ = monotonic_ns();
  /// When the tracing window was last seen closed.
  int64_t closed_ns_ = 0;
  std::map<int64_t, std::shared_ptr<const std::string>> last_frames_;

  Mutex mutex_;
  std::deque<Sample> samples_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
