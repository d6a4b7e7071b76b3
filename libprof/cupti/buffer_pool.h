// The buffers that CUPTI writes its records into.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "base/clock.h"
#include "base/mutex.h"
#include "cupti/activity_reader.h"

namespace gpuprofile::cupti {

/// Any thread may use it. Buffers are lent out zeroed, which saves CUPTI the work on a launch and
/// lets them be read in place.
class BufferPool {
 public:
  /// Each launch costs more with smaller ones: 0.3 us at 16 KiB.
  static constexpr size_t buffer_bytes = 1U << 20U;

  /// Null only when memory has run out.
  uint8_t* lend();
  /// Reads what has not been read in place, and keeps the buffer for the next loan.
  Status take_back(std::span<uint8_t> used, ActivityReader& reader,
                   std::vector<Activity>& activities);

  size_t lent_bytes() const;
  /// The largest time there is, if nothing is lent.
  int64_t oldest_loan_ns() const;
  /// Reads the buffers that have been out for at least `age`.
  Withheld read_lent(ActivityReader& reader, Duration age);

 private:
  struct Loan {
    int64_t since_ns = 0;
    size_t read_bytes = 0;
  };

  mutable Mutex mutex_;
  std::map<uint8_t*, Loan> lent_ GUARDED_BY(mutex_);
  std::vector<uint8_t*> spare_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::cupti
