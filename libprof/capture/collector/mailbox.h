// What other threads leave for the collector.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "capture/wakeup.h"
#include "cupti/events.h"
#include "record/records.h"

namespace gpuprofile::capture {

/// Any thread may post; the collector takes. Posting never waits for the collector.
class Mailbox {
 public:
  struct Mail {
    std::vector<Record> records;
    std::vector<std::vector<cupti::Activity>> batches;
    int64_t lost = 0;
  };

  /// The record must own its text. A note that was posted before is ignored.
  void post(Record record);
  /// While the collector is too far behind, the activities are dropped and counted as lost.
  void post(std::vector<cupti::Activity> activities, size_t lost);
  Mail take();

  Wakeup wakeup;

 private:
  Mutex mutex_;
  Mail mail_ GUARDED_BY(mutex_);
  size_t waiting_activities_ GUARDED_BY(mutex_) = 0;
  std::map<std::string, std::set<std::string>> said_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
