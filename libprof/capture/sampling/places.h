// The program's contexts, as launch sampling knows them.
#pragma once

#include <map>
#include <vector>

#include "base/mutex.h"
#include "capture/sampling/errands.h"

namespace gpuprofile::capture {

struct SessionState;

/// Any thread may use it, and it is never destroyed. Its own thread releases the streams that a
/// bracket has held for too long.
class Places {
 public:
  Places(SessionState& session, Errands& errands);

  /// For the calling thread's current context. Null if it has none.
  const Place* of(cupti::Context context);
  std::vector<const Place*> all();
  void remove(const Place& place);

 private:
  void release_overdue_holds();

  SessionState& session_;
  Errands& errands_;
  /// No call to the driver is made under it, since the thread that releases holds takes it.
  Mutex mutex_;
  std::map<cupti::Context, const Place*> places_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
