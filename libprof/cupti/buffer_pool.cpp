#include "cupti/buffer_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace gpuprofile::cupti {

uint8_t* BufferPool::lend() {
  const Lock lock(mutex_);
  uint8_t* buffer = nullptr;
  if (spare_.empty()) {
    // Fresh pages are zero, and take no memory until CUPTI writes to them.
    void* pages =
        mmap(nullptr, buffer_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return nullptr;
    buffer = static_cast<uint8_t*>(pages);
  } else {
    buffer = spare_.back();
    spare_.pop_back();
  }
  lent_[buffer] = {.since_ns = monotonic_ns()};
  return buffer;
}

Status BufferPool::take_back(std::span<uint8_t> used, ActivityReader& reader,
                             std::vector<Activity>& activities) {
  Lock lock(mutex_);
  const auto loan = lent_.extract(used.data());
  lock.unlock();
  // Another profiler's buffer, lent before we took over, is not ours to read or reuse.
  if (loan.empty()) return {};
  const Status status =
      reader.read(used.subspan(std::min(loan.mapped().read_bytes, used.size())), activities);
  std::memset(used.data(), 0, used.size());

  constexpr size_t max_spare = 16;
  lock.lock();
  if (spare_.size() < max_spare) {
    spare_.push_back(used.data());
  } else {
    munmap(used.data(), buffer_bytes);
  }
  return status;
}

size_t BufferPool::lent_bytes() const {
  const Lock lock(mutex_);
  return lent_.size() * buffer_bytes;
}

int64_t BufferPool::oldest_loan_ns() const {
  int64_t oldest_ns = INT64_MAX;
  const Lock lock(mutex_);
  for (const auto& [buffer, loan] : lent_) oldest_ns = std::min(oldest_ns, loan.since_ns);
  return oldest_ns;
}

Withheld BufferPool::read_lent(ActivityReader& reader, Duration age) {
  const int64_t latest_ns = monotonic_ns() - age.count();
  Withheld withheld;
  const Lock lock(mutex_);
  for (auto& [buffer, loan] : lent_) {
    if (loan.since_ns > latest_ns) continue;
    loan.read_bytes +=
        reader.read_in_place(std::span(buffer, buffer_bytes).subspan(loan.read_bytes), withheld);
  }
  return withheld;
}

}  // namespace gpuprofile::cupti
