// The program's contexts that have not ended.
#pragma once

#include <algorithm>
#include <map>

#include "base/mutex.h"
#include "cupti/events.h"

namespace gpuprofile::capture {

/// Any thread may use it.
class Contexts {
 public:
  /// True if there is no other.
  bool add(cupti::Context context, OptionalInt device) {
    const Lock lock(mutex_);
    devices_[context] = device;
    return devices_.size() == 1;
  }

  /// True if it is new. `add` must then follow.
  bool claim(cupti::Context context) {
    const Lock lock(mutex_);
    return devices_.try_emplace(context).second;
  }

  /// Its device, if that is known and has no other context.
  OptionalInt remove(cupti::Context context) {
    const Lock lock(mutex_);
    const auto ended = devices_.extract(context);
    const auto shares_it = [&](const auto& other) { return other.second == ended.mapped(); };
    return ended && std::ranges::none_of(devices_, shares_it) ? ended.mapped() : std::nullopt;
  }

  std::map<cupti::Context, OptionalInt> devices() {
    const Lock lock(mutex_);
    return devices_;
  }

 private:
  Mutex mutex_;
  std::map<cupti::Context, OptionalInt> devices_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
