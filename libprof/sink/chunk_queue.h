// The bounded queue from the collector thread to the writer thread.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/mutex.h"

namespace gpuprofile {

/// Whole lines, which are written together.
struct Chunk {
  /// Which of the log's files they are for. It stays as it is when the chunk is emptied.
  int64_t file = 0;
  std::string lines;
  /// A copy of the lines that others depend on, such as symbols and notes.
  std::string essential;
  /// How many of the lines are not essential.
  int64_t droppable = 0;

  static constexpr size_t full_bytes = 256 << 10;
  bool is_full() const { return lines.size() >= full_bytes; }
  void clear();
};

/// Its lock is never held while the disk is used. Buffers are reused, so a long run allocates none.
class ChunkQueue {
 public:
  static constexpr size_t max_chunks = 32;

  /// CUPTI hands over all that a long kernel held back at once, faster than a sound disk takes it.
  /// So `offer` waits for room: for `patience` in all, and not again until the queue has emptied.
  explicit ChunkQueue(Duration patience) : patience_(patience), patience_left_(patience) {}

  /// Swaps `chunk` for an empty one. False, with no change, if there is no room.
  bool offer(Chunk& chunk);
  /// `offer` then waits, with the same patience, as soon as this many chunks are queued. There is
  /// as much room as before. It starts at 1, as the disk's free space is not known yet.
  void keep_short(size_t chunks);
  /// Queues the last chunks, whether or not there is room.
  void close(std::vector<Chunk> last);

  /// Waits until the writer has written every chunk, or `patience` has passed.
  void wait_until_written(Duration patience);

  /// Swaps `chunk`, which is done with, for the next one. False once closed and empty.
  bool take(Chunk& chunk);
  /// Sleeps for `time`, or until the queue is closed. True if it is.
  bool wait_for_close(Duration time);

 private:
  bool wait_for_room(Lock& lock) REQUIRES(mutex_);

  const Duration patience_;
  Duration patience_left_ GUARDED_BY(mutex_);
  size_t short_chunks_ GUARDED_BY(mutex_) = 1;
  Mutex mutex_;
  std::condition_variable changed_;
  std::condition_variable idle_;
  std::condition_variable taken_;
  std::deque<Chunk> waiting_ GUARDED_BY(mutex_);
  std::vector<Chunk> spare_ GUARDED_BY(mutex_);
  bool writer_idle_ GUARDED_BY(mutex_) = false;
  bool closed_ GUARDED_BY(mutex_) = false;
};

/// The chunks that the collector thread is still adding lines to: one for each file.
class OpenChunks {
 public:
  explicit OpenChunks(ChunkQueue& queue) : queue_(queue) {}

  /// Lasts until the next call.
  Chunk& of(int64_t file);

  /// Queues the chunks that are full. False if the queue has no room for one.
  bool make_room();
  /// Queues as many as there is room for.
  void flush();
  /// Queues them all, and closes the queue.
  void close();

  /// How much text there has been in all, queued or not.
  int64_t text_bytes() const;

 private:
  bool offer(Chunk& chunk);

  ChunkQueue& queue_;
  std::vector<Chunk> chunks_;
  int64_t queued_bytes_ = 0;
};

}  // namespace gpuprofile
