// The calls to the driver that none of the program's threads may be left waiting in.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>

#include "base/mutex.h"
#include "capture/sampling/launcher.h"

namespace gpuprofile::capture {

/// While any thread waits for room in a stream, the driver holds up every call that creates or
/// destroys an event or an executable graph. If a launch made such a call, and the full stream were
/// waiting for that launch, the program would hang. So a thread of ours makes them, and no wait for
/// that thread is longer than a moment. One for each process, and never destroyed.
class Errands {
 public:
  Errands();

  /// `errand` runs later, with the place's context current unless that has ended.
  void post(const Place& place, std::function<void()> errand);
  /// Until all have been run, unless they are being held up.
  void wait();

  /// Before a call that may end a context. It waits for the errand that is under way, and no other
  /// begins until `resume`.
  void pause();
  void resume();

 private:
  struct Errand {
    const Place* place = nullptr;
    std::function<void()> run;
  };

  void serve();

  Mutex mutex_;
  std::condition_variable changed_;
  std::deque<Errand> waiting_ GUARDED_BY(mutex_);
  bool is_running_ GUARDED_BY(mutex_) = false;
  int pauses_ GUARDED_BY(mutex_) = 0;
  /// When the thread last began an errand, or was given one while it had none.
  std::chrono::steady_clock::time_point progressed_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
