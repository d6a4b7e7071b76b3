#include "capture/collector/mailbox.h"

#include <utility>

namespace gpuprofile::capture {

void Mailbox::post(Record record) {
  // For each code, so that one which comes again and again leaves room for the others.
  constexpr size_t max_notes = 1000;
  const Lock lock(mutex_);
  if (const auto* note = std::get_if<Note>(&record)) {
    std::set<std::string>& said = said_[note->code];
    if (said.size() == max_notes || !said.insert(note->text).second) return;
  }
  mail_.records.push_back(std::move(record));
}

void Mailbox::post(std::vector<cupti::Activity> activities, size_t lost) {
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

Mailbox::Mail Mailbox::take() {
  const Lock lock(mutex_);
  waiting_activities_ = 0;
  return std::exchange(mail_, {});
}

}  // namespace gpuprofile::capture
