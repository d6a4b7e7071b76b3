#include "sink/open_chunks.h"

#include <algorithm>
#include <utility>

namespace gpuprofile {

Chunk& OpenChunks::of(int64_t file) {
  const auto found = std::ranges::find(chunks_, file, &Chunk::file);
  return found != chunks_.end() ? *found : chunks_.emplace_back(Chunk{.file = file});
}

bool OpenChunks::make_room() {
  return std::ranges::all_of(chunks_,
                             [&](Chunk& chunk) { return !chunk.is_full() || offer(chunk); });
}

void OpenChunks::flush() {
  for (Chunk& chunk : chunks_) {
    if (!chunk.lines.empty()) offer(chunk);
  }
  // A program may make contexts without end, and only the first file's buffer is worth keeping.
  std::erase_if(chunks_, [](const Chunk& chunk) { return chunk.file != 0 && chunk.lines.empty(); });
}

bool OpenChunks::offer(Chunk& chunk) {
  const int64_t bytes = std::ssize(chunk.lines);
  if (!queue_.offer(chunk)) return false;
  queued_bytes_ += bytes;
  return true;
}

int64_t OpenChunks::text_bytes() const {
  int64_t bytes = queued_bytes_;
  for (const Chunk& chunk : chunks_) bytes += std::ssize(chunk.lines);
  return bytes;
}

void OpenChunks::close() { queue_.close(std::exchange(chunks_, {})); }

}  // namespace gpuprofile
