#include "capture/stacks/python/other_threads.h"

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

namespace gpuprofile::capture::python {
namespace {

/// How many of the first reading's innermost frames had gone by the second. Only the innermost
/// of those that are left may have moved on.
size_t frames_gone(std::span<const Frame> first, std::span<const Frame> second) {
  for (size_t gone = 0; gone < first.size(); ++gone) {
    const auto same = std::ranges::find_if(second, [&](const Frame& frame) {
      return frame.address == first[gone].address && frame.code == first[gone].code;
    });
    if (same == second.end()) continue;
    const std::span callers = first.subspan(gone + 1);
    const auto [one, other] = std::mismatch(callers.begin(), callers.end(), same + 1, second.end());
    const bool was_cut = first.size() == max_frames || second.size() == max_frames;
    const int ended = int{one == callers.end()} + int{other == second.end()};
    if (ended == 2 || (ended == 1 && was_cut)) return gone;
  }
  return first.size();
}

}  // namespace

bool OtherThreads::Memory::copy(Address from, void* to, size_t bytes) {
  const iovec here{to, bytes};
  const iovec there{std::bit_cast<void*>(from), bytes};
  // This may be one of the program's threads.
  const int programs_errno = errno;
  const ssize_t copied = refusal == 0 ? process_vm_readv(getpid(), &here, 1, &there, 1, 0) : 0;
  if (copied < 0 && (errno == EPERM || errno == ENOSYS || errno == EACCES)) refusal = errno;
  errno = programs_errno;
  return copied == static_cast<ssize_t>(bytes);
}

bool OtherThreads::Memory::read(Address from, void* to, size_t bytes) {
  const Address start = from & ~(page_bytes - 1);
  if (from - start + bytes > page_bytes) return copy(from, to, bytes);
  auto place = static_cast<size_t>(std::ranges::find(starts_, start) - starts_.begin());
  if (place == starts_.size()) {
    if (place == max_pages) forget();
    place = starts_.size();
    if (!copy(start, pages_[place].data(), page_bytes)) return false;
    starts_.push_back(start);
  }
  std::memcpy(to, &pages_[place][from - start], bytes);
  return true;
}

std::vector<Thread> OtherThreads::list() {
  // Also ends a list that loops, as one that is being changed may.
  constexpr size_t max_threads = 1024;
  const Layout& layout = interpreter_.layout;
  memory_.forget();
  std::vector<Thread> threads;
  for (Address state = interpreter_.first_thread(); state != 0 && threads.size() < max_threads;
       state = reader_.at(state + offset::next_thread)) {
    const Address ids = state + layout.thread.pthread;
    threads.push_back(
        {state, reader_.at<pthread_t>(ids),
         layout.minor >= 11 ? unless_zero(reader_.at<int64_t>(ids + 8)) : std::nullopt});
  }
  return threads;
}

std::vector<Frame> OtherThreads::frames_of(const Thread& thread) {
  memory_.forget();
  std::vector<Frame> frames;
  // Otherwise its state has been freed, and that memory used again.
  if (reader_.at<pthread_t>(thread.state + interpreter_.layout.thread.pthread) == thread.pthread)
    reader_.walk(thread.state, [&](const Frame& frame) { frames.push_back(frame); });
  return frames;
}

std::string OtherThreads::stack_of(const Thread& thread) {
  // What is read while it changes may be anything, so only what is read twice alike is believed.
  for (int tries = 0; tries < 3; ++tries) {
    const std::vector<Frame> first = frames_of(thread);
    if (first.empty()) break;
    std::vector<uint64_t> hashes(first.size());
    std::ranges::transform(first, hashes.begin(), &Frame::hash);
    const size_t gone = frames_gone(first, frames_of(thread));
    std::string packed;
    if (gone < first.size() &&
        pack(std::span(first).subspan(gone), std::span(hashes).subspan(gone), packed))
      return packed;
  }
  return "";
}

bool OtherThreads::pack(std::span<const Frame> frames, std::span<const uint64_t> hashes,
                        std::string& packed) {
  constexpr size_t max_known = 4096;
  if (packed_frames_.size() >= max_known) packed_frames_.clear();
  for (size_t place = 0; place < frames.size(); ++place) {
    auto known = packed_frames_.find(hashes[place]);
    if (known == packed_frames_.end()) {
      std::string one;
      // The hash changes if its code was freed before it had all been read.
      if (!reader_.pack(frames[place], one) || frames[place].hash() != hashes[place]) return false;
      known = packed_frames_.emplace(hashes[place], std::move(one)).first;
    }
    packed += known->second;
  }
  return true;
}

}  // namespace gpuprofile::capture::python
