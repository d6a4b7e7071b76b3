// CUPTI's activity buffers, with their habits: each launching thread fills buffers of its own, and
// they come back in that thread's order, only once every record in them has finished.
#include "fake_cuda/cupti/activity.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <list>
#include <map>
#include <thread>

#include "fake_cuda/cupti/conditional.h"
#include "fake_cuda/cupti/hooks.h"
#include "fake_cuda/cupti/records.h"
#include "fake_cuda/driver/tracing.h"

using namespace fake_cuda;

namespace {

struct Slot {
  uint8_t* place = nullptr;
  std::shared_ptr<const Work> work;
  int faults_before = 0;
};

struct Buffer {
  uint8_t* data = nullptr;
  size_t capacity = 0;
  size_t used = 0;
  std::deque<Slot> slots;
  /// This many slots, from the first, have been finished in place.
  size_t settled = 0;
};
using Buffers = std::list<Buffer>;

uint64_t wall_clock_ns() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

std::atomic<CUpti_BuffersCallbackRequestFunc> request_buffer = nullptr;
std::atomic<CUpti_BuffersCallbackCompleteFunc> complete_buffer = nullptr;
std::atomic<CUpti_TimestampCallbackFunc> client_clock = wall_clock_ns;
std::atomic<bool> pinned = false;
std::atomic<bool> per_thread = cupti_version() >= cupti_13_0;
std::atomic<size_t> dropped = 0;

/// Guards `buffers_by_thread`, and is not held while the client is called.
std::mutex mutex;
/// Held from taking buffers until the client has had them, which keeps them in order.
std::recursive_mutex delivery_mutex;

std::map<std::thread::id, Buffers>& buffers_by_thread() {
  static auto* const all = new std::map<std::thread::id, Buffers>;
  return *all;
}

Buffers& own_buffers() {
  return buffers_by_thread()[per_thread ? std::this_thread::get_id() : std::thread::id()];
}

/// For each node of a graph, its latest record, until that has its times.
std::map<uint64_t, Slot*>& unread_nodes() {
  static auto* const all = new std::map<uint64_t, Slot*>;
  return *all;
}

/// From the simulation's clock to the client's. Fixed when the first kind is enabled.
int64_t clock_offset_ns() {
  static const int64_t offset = [] {
    for (;;) {
      const int64_t before = now_ns();
      const auto theirs = static_cast<int64_t>(client_clock.load()());
      const int64_t after = now_ns();
      if (after - before < 20'000) return theirs - before;
    }
  }();
  return offset;
}

bool keeps_its_times(const Slot& slot) {
  return slot.work->state == Work::State::finished && slot.work->end_ns > 0 &&
         !slot.work->replayed && (pinned || slot.faults_before == fault_count());
}

std::pair<int64_t, int64_t> times_of(const Slot& slot) {
  static const auto spoil_every = static_cast<uint32_t>(setting("FAKE_CUDA_BAD_TIMES", 0));
  static uint32_t timed = 0;
  if (!keeps_its_times(slot)) return {};
  const Work& work = *slot.work;
  const auto* whole = std::get_if<WholeGraph>(&work.what);
  const int64_t start = (whole && whole->first_node ? *whole->first_node : work).start_ns -
                        work.early_ns + clock_offset_ns();
  const int64_t end = work.end_ns + clock_offset_ns();
  if (spoil_every == 0 || ++timed % spoil_every != 0) return {start, end};
  const std::array<std::pair<int64_t, int64_t>, 4> spoiled{
      {{0, 0}, {0, end}, {start, 0}, {end, start}}};
  return spoiled.at(timed / spoil_every % spoiled.size());
}

void finish(const Slot& slot) {
  const auto [start, end] = times_of(slot);
  finish_record(slot.place, *slot.work, start, end);
  const auto last = unread_nodes().find(slot.work->node);
  if (last != unread_nodes().end() && last->second == &slot) unread_nodes().erase(last);
}

/// Finishes records in place up to the first that runs or was aborted. True if there is none.
bool settle(Buffer& buffer) {
  for (; buffer.settled < buffer.slots.size(); ++buffer.settled) {
    const Slot& slot = buffer.slots[buffer.settled];
    if (slot.work->state != Work::State::finished) return false;
    finish(slot);
  }
  return true;
}

void take_ready(Buffers& held, bool forced, Buffers& ready) {
  while (!held.empty() && (settle(held.front()) || forced)) {
    Buffer& buffer = held.front();
    // Unless the buffers are pinned, a fault also takes the times that were written in place.
    for (size_t i = pinned ? buffer.settled : 0; i < buffer.slots.size(); ++i)
      finish(buffer.slots[i]);
    ready.splice(ready.end(), held, held.begin());
  }
}

void deliver(const Buffers& ready) {
  for (const Buffer& buffer : ready) {
    complete_buffer.load()(nullptr, 0, buffer.data, buffer.capacity, buffer.used);
  }
}

/// A thread that has filled a buffer hands over those of its own that are ready.
void deliver_own() {
  const std::unique_lock delivering(delivery_mutex, std::try_to_lock);
  if (!delivering) return;
  Buffers ready;
  {
    const std::lock_guard lock(mutex);
    take_ready(own_buffers(), false, ready);
  }
  deliver(ready);
}

Buffer new_buffer() {
  Buffer buffer;
  size_t max_records = 0;
  request_buffer.load()(&buffer.data, &buffer.capacity, &max_records);
  if (!buffer.data) {
    std::fputs("CUPTI was refused a buffer, which crashes releases before 12.9\n", stderr);
    std::abort();
  }
  return buffer;
}

/// Adds the record to the thread's last buffer, after appending `fresh`. False if it does not fit.
bool append(const std::shared_ptr<const Work>& work, Buffers fresh = {}) {
  const size_t size = record_size(record_kind(*work));
  const std::lock_guard lock(mutex);
  Buffers& own = own_buffers();
  own.splice(own.end(), fresh);
  if (own.empty() || own.back().used + size > own.back().capacity) return false;
  Buffer& buffer = own.back();
  buffer.slots.push_back({buffer.data + buffer.used, work, fault_count()});
  begin_record(buffer.slots.back().place, *work);
  if (work->graph != 0) unread_nodes()[work->node] = &buffer.slots.back();
  buffer.used += size;
  return true;
}

}  // namespace

void fake_cuda::fix_clock() { clock_offset_ns(); }

void fake_cuda::add_record(const std::shared_ptr<const Work>& work) {
  if (!request_buffer || append(work)) return;
  deliver_own();
  if (!append(work, {new_buffer()})) ++dropped;
}

void fake_cuda::overwrite_times(const std::shared_ptr<const Work>& untraced) {
  const std::lock_guard lock(mutex);
  const auto last = unread_nodes().find(untraced->node);
  if (last != unread_nodes().end()) last->second->work = untraced;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, size_t* size,
                                      void* value) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  if (!size || !value || *size == 0) return CUPTI_ERROR_INVALID_PARAMETER;
  constexpr uint32_t device_graphs_buffer = 10;
  if (attribute == device_graphs_buffer && !resize_conditional_buffer(*static_cast<size_t*>(value)))
    return CUPTI_ERROR_INVALID_PARAMETER;
  if (attribute == CUPTI_ACTIVITY_ATTR_MEM_ALLOCATION_TYPE_HOST_PINNED) {
    pinned = *static_cast<const uint8_t*>(value) != 0;
  }
  if (attribute == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER && !request_buffer) {
    per_thread = *static_cast<const uint8_t*>(value) != 0;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  if (!request || !complete) return CUPTI_ERROR_INVALID_PARAMETER;
  complete_buffer = complete;
  request_buffer = request;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  if (!clock) return CUPTI_ERROR_INVALID_PARAMETER;
  client_clock = clock;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  // The real one waits for a thread that only the parent has.
  while (forked_after_init()) pause();
  if (!complete_buffer) return CUPTI_ERROR_INVALID_OPERATION;

  advance();
  const std::lock_guard delivering(delivery_mutex);
  collect_conditional();
  Buffers ready;
  {
    const std::lock_guard lock(mutex);
    for (auto& [thread, held] : buffers_by_thread()) {
      take_ready(held, (flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != 0, ready);
    }
  }
  deliver(ready);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/,
                                              size_t* count) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  *count = dropped.exchange(0);
  return CUPTI_SUCCESS;
}
