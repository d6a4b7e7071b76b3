// The chunks that the collector thread is still adding lines to: one for each file.
#pragma once

#include <vector>

#include "sink/chunk_queue.h"

namespace gpuprofile {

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
