// What other threads leave for the collector.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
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
  void post(Record record) {
    // For each code, so that one which comes again and again leaves room for the others.
    constexpr size_t max_notes = 1000;
    const Lock lock(mutex_);
    if (const auto* note = std::get_if<Note>(&record)) {
      std::set<std::string>& said = said_[note->code];
      if (said.size() == max_notes || !said.insert(note->text).second) return;
    }

    mail_.records.push_back(std::move(record));
  }

  /// While the collector is too far behind, the activities are dropped and counted as lost.
  void post(std::vector<cupti::Activity> activities, size_t lost) {
    // Room for all that CUPTI may hold behind a long kernel, which comes at once.
    constexpr size_t max_waiting = 1U << 21U;
    {
      const Lock lock(mutex_);
      mail_.lost += static_cast<int64_t>(lost);
      if (waiting_activities_ > max_waiting) {
        mail_.lost += std::ssize(activities);
      } else {
        waiting_activities_ += activities.size();
        mail_.batches.push_back(std::move(activities));
      }
    }

    wakeup.raise();
  }

  Mail take() {
    const Lock lock(mutex_);
    waiting_activities_ = 0;
    return std::exchange(mail_, {});
  }

  Wakeup wakeup;

 private:
  Mutex mutex_;
  Mail mail_ GUARDED_BY(mutex_);
  size_t waiting_activities_ GUARDED_BY(mutex_) = 0;
  std::map<std::string, std::set<std::string>> said_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
