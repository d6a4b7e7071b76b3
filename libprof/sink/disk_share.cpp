#include "sink/disk_share.h"

#include <algorithm>

#include "sink/chunk_queue.h"

namespace gpuprofile {
namespace {

constexpr int64_t shares_of_free_space = 5;
/// Ranks start together, before any can see the others write. Those of one node share its disks.
constexpr int64_t ranks_on_a_node = 8;
/// A pool of workers has no launcher to say how many they are.
constexpr int64_t unannounced_processes = 32;

}  // namespace

DiskShare::DiskShare(OptionalInt world_size)
    : ranks_(std::max<int64_t>(world_size.value_or(1), 1)) {}

int64_t DiskShare::most_logs() const { return std::max(ranks_, unannounced_processes); }

void DiskShare::wrote(int64_t text_bytes, int64_t size_bytes) {
  const int64_t grown_bytes = size_bytes - size_bytes_.exchange(size_bytes);
  text_written_bytes_ += text_bytes;
  // The first growth takes in what an appended log held before.
  packed_bytes_ += std::min(grown_bytes, text_bytes);
  if (packed_bytes_ > 0)
    size_per_text_byte_ = static_cast<double>(packed_bytes_) / text_written_bytes_;
}

bool DiskShare::wants_measuring(int64_t now_ns) const {
  return !first_ || Duration(now_ns - last_.time_ns) >= std::chrono::seconds(1) ||
         size_bytes_ - last_.size_bytes >= limit_here_bytes_ / most_logs();
}

void DiskShare::measured(int64_t free_bytes, int64_t now_ns) {
  last_ = {.free_bytes = free_bytes, .size_bytes = size_bytes_, .time_ns = now_ns};
  if (!first_) first_ = last_;
  // With a chunk more, so that a file system's rounding to blocks is not taken for other logs.
  const double own_growth = last_.size_bytes - first_->size_bytes + int64_t{Chunk::full_bytes};
  const double logs =
      std::clamp<double>((first_->free_bytes + earlier_logs_bytes_ - free_bytes) / own_growth,
                         std::min(ranks_, ranks_on_a_node), most_logs());
  limit_here_bytes_ =
      static_cast<int64_t>(((free_bytes / logs) + last_.size_bytes) / shares_of_free_space);
}

bool DiskShare::wants_earlier_logs(int64_t free_bytes) const {
  // Listing a folder is slow on a cluster's file system, which has far more room than this.
  constexpr int64_t plenty_bytes = int64_t{256} << 30U;
  return !first_ && free_bytes < plenty_bytes;
}

size_t DiskShare::chunks_to_queue() const {
  return std::max<size_t>(limit_here_bytes_ / most_logs() / Chunk::full_bytes, 1);
}

void DiskShare::measured_destination(int64_t free_bytes) {
  limit_at_destination_bytes_ = free_bytes / shares_of_free_space / ranks_;
}

bool DiskShare::is_used_up(int64_t text_bytes) const {
  const double queued_bytes = (text_bytes - text_written_bytes_) * size_per_text_byte_;
  return size_bytes_ + queued_bytes >= limit_bytes();
}

int64_t DiskShare::limit_bytes() const {
  return std::min(limit_here_bytes_.load(), limit_at_destination_bytes_.load());
}

}  // namespace gpuprofile
