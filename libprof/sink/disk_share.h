// How much of a disk's free space a log may take. The rest is the program's.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "record/records.h"

namespace gpuprofile {

/// The logs on a disk take at most a fifth of the space that would be free without them.
///
/// A process cannot see the other logs. It sees the free space fall, and takes what its own log
/// does not explain for logs like it, up to the number of processes that there can plausibly be.
/// So a program that fills the disk itself makes the log stop sooner, too.
class DiskShare {
 public:
  explicit DiskShare(OptionalInt world_size);

  // For the writer thread.
  /// The log's size on the disk, now that another `text_bytes` have been written or given up.
  void wrote(int64_t text_bytes, int64_t size_bytes);
  /// Asking costs a round trip to a file server, so it is not done for every write.
  bool wants_measuring(int64_t now_ns) const;
  void measured(int64_t free_bytes, int64_t now_ns);
  /// Before the first measure: the logs of processes that started a little sooner count too.
  bool wants_earlier_logs(int64_t free_bytes) const;
  void found_earlier_logs(int64_t bytes) { earlier_logs_bytes_ = bytes; }
  /// How far the collector should run ahead of the writer. Other processes cannot see queued text,
  /// so all of them together must not queue more than the share.
  size_t chunks_to_queue() const;

  /// From any thread: the free space where a scratch folder's logs will be moved to.
  void measured_destination(int64_t free_bytes);

  /// For the collector thread, which has formatted `text_bytes` in all. Text that is still queued
  /// counts, since a fast program queues more than a small disk can spare.
  bool is_used_up(int64_t text_bytes) const;
  int64_t limit_bytes() const;
  int64_t size_bytes() const { return size_bytes_; }

 private:
  struct Measure {
    int64_t free_bytes = 0;
    int64_t size_bytes = 0;
    int64_t time_ns = 0;
  };

  /// The most logs that can plausibly be growing on the disk.
  int64_t most_logs() const;

  const int64_t ranks_;

  // The writer thread's own.
  std::optional<Measure> first_;
  Measure last_;
  int64_t earlier_logs_bytes_ = 0;
  /// What the text that was written takes on the disk.
  int64_t packed_bytes_ = 0;

  std::atomic<int64_t> size_bytes_ = 0;
  std::atomic<int64_t> text_written_bytes_ = 0;
  /// Below 1 for a compressed log.
  std::atomic<double> size_per_text_byte_ = 1;
  std::atomic<int64_t> limit_here_bytes_ = INT64_MAX;
  std::atomic<int64_t> limit_at_destination_bytes_ = INT64_MAX;
};

}  // namespace gpuprofile
