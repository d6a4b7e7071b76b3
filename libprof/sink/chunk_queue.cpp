#include "sink/chunk_queue.h"

#include <algorithm>
#include <utility>

namespace gpuprofile {

void Chunk::clear() {
  lines.clear();
  essential.clear();
  droppable = 0;
}

bool ChunkQueue::offer(Chunk& chunk) {
  Lock lock(mutex_);
  if (waiting_.empty()) patience_left_ = patience_;
  const int64_t file = chunk.file;
  if (!waiting_.empty() && waiting_.back().file == file &&
      waiting_.back().lines.size() + chunk.lines.size() <= Chunk::full_bytes) {
    // Or a slow trickle of flushes would use up the queue while it held next to nothing.
    Chunk& last = waiting_.back();
    last.lines += chunk.lines;
    last.essential += chunk.essential;
    last.droppable += chunk.droppable;
  } else if (wait_for_room(lock)) {
    waiting_.push_back(std::move(chunk));
    if (spare_.empty()) spare_.emplace_back();
    chunk = std::move(spare_.back());
    chunk.file = file;
    spare_.pop_back();
  } else {
    return false;
  }
  chunk.clear();
  changed_.notify_one();
  return true;
}

bool ChunkQueue::wait_for_room(Lock& lock) {
  const auto is_short = [&]() REQUIRES(mutex_) { return waiting_.size() < short_chunks_; };
  if (!is_short() && patience_left_ > Duration::zero()) {
    const int64_t began_ns = monotonic_ns();
    taken_.wait_for(lock, patience_left_, is_short);
    patience_left_ -= Duration(monotonic_ns() - began_ns);
  }
  return waiting_.size() < max_chunks;
}

void ChunkQueue::keep_short(size_t chunks) {
  const Lock lock(mutex_);
  short_chunks_ = std::min(chunks, max_chunks);
  taken_.notify_one();
}

void ChunkQueue::close(std::vector<Chunk> last) {
  const Lock lock(mutex_);
  for (Chunk& chunk : last) {
    if (!chunk.lines.empty()) waiting_.push_back(std::move(chunk));
  }
  closed_ = true;
  changed_.notify_one();
}

void ChunkQueue::wait_until_written(Duration patience) {
  Lock lock(mutex_);
  idle_.wait_for(lock, patience,
                 [&]() REQUIRES(mutex_) { return writer_idle_ && waiting_.empty(); });
}

bool ChunkQueue::take(Chunk& chunk) {
  Lock lock(mutex_);
  writer_idle_ = true;
  idle_.notify_one();
  changed_.wait(lock, [&]() REQUIRES(mutex_) { return closed_ || !waiting_.empty(); });
  writer_idle_ = false;
  if (waiting_.empty()) return false;
  if (spare_.size() < max_chunks) spare_.push_back(std::move(chunk));
  chunk = std::move(waiting_.front());
  waiting_.pop_front();
  taken_.notify_one();
  return true;
}

bool ChunkQueue::wait_for_close(Duration time) {
  Lock lock(mutex_);
  return changed_.wait_for(lock, time, [&]() REQUIRES(mutex_) { return closed_; });
}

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
