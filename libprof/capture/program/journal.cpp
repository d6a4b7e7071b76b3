#include "capture/program/journal.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <utility>

#include "base/clock.h"

namespace gpuprofile::capture {
namespace {

constexpr size_t block_bytes = 124U << 10U;
constexpr size_t max_blocks = (64U << 20U) / block_bytes;

constexpr size_t stored_bytes(size_t text_bytes) {
  constexpr size_t unit = alignof(HostEvent);
  return sizeof(HostEvent) + (text_bytes + unit - 1) / unit * unit;
}
static_assert(stored_bytes(Journal::max_text_bytes) <= block_bytes);

}  // namespace

struct Journal::Block {
  std::atomic<size_t> used_bytes = 0;
  /// The next to read, or the next spare one.
  std::atomic<Block*> next = nullptr;
  alignas(64) std::array<char, block_bytes> bytes;
};

Journal::Journal(int64_t thread) : thread_(thread), writing_(new Block), reading_(writing_) {}

Journal::~Journal() {
  for (Block* block : {reading_, spare_.load()}) {
    while (block != nullptr) delete std::exchange(block, block->next.load());
  }
}

[[gnu::hot]] bool Journal::add(int64_t time_ns, const HostEvent::What& what,
                               std::string_view text) {
  text = text.substr(0, max_text_bytes);
  const size_t bytes = stored_bytes(text.size());
  size_t used = writing_->used_bytes.load(std::memory_order_relaxed);
  if (used + bytes > block_bytes) {
    if (!next_block()) return false;
    used = 0;
  }
  auto* event = new (&writing_->bytes[used]) HostEvent{time_ns, what, text.size()};
  std::ranges::copy(text, reinterpret_cast<char*>(event + 1));
  writing_->used_bytes.store(used + bytes, std::memory_order_release);
  // The collector's core last held these lines, and the driver's next fence would wait for them.
  __builtin_prefetch(&writing_->bytes[std::min(used + bytes + 128, block_bytes - 1)], 1);
  return true;
}

[[gnu::hot]] void Journal::end_launch(int64_t enter_ns, const Launched& launch) {
  is_launching_.store(false, std::memory_order_relaxed);
  const size_t used = writing_->used_bytes.load(std::memory_order_relaxed);
  if (used + sizeof(HostEvent) > block_bytes) [[unlikely]] {
    add(enter_ns, launch);
    return;
  }
  next_event_ = new (&writing_->bytes[used]) HostEvent{enter_ns, launch} + 1;
  writing_->used_bytes.store(used + sizeof(HostEvent), std::memory_order_release);
}

void Journal::end_launch(int64_t enter_ns, const Launched& launch, const StackNote& stack) {
  is_launching_.store(false, std::memory_order_relaxed);
  add(enter_ns, launch, as_text(stack));
}

bool Journal::next_block() {
  // Only this thread takes spare blocks, so the one it saw cannot leave and come back meanwhile.
  Block* block = spare_.load();
  while (block != nullptr && !spare_.compare_exchange_weak(block, block->next.load())) {
  }
  if (block == nullptr && blocks_ == max_blocks) {
    overflowed = true;
    return false;
  }
  if (block == nullptr) {
    block = new Block;
    ++blocks_;
  }
  block->used_bytes = 0;
  block->next = nullptr;
  std::exchange(writing_, block)->next = block;
  return true;
}

const HostEvent* Journal::front() {
  while (read_bytes_ == readable_bytes_) {
    // In this order: once a block has a successor, its size is final.
    Block* next = reading_->next;
    readable_bytes_ = reading_->used_bytes.load(std::memory_order_acquire);
    if (read_bytes_ < readable_bytes_) break;
    if (next == nullptr) return nullptr;

    Block* done = std::exchange(reading_, next);
    read_bytes_ = readable_bytes_ = 0;
    Block* top = spare_.load();
    do {
      done->next = top;
    } while (!spare_.compare_exchange_weak(top, done));
  }
  return std::launder(reinterpret_cast<const HostEvent*>(&reading_->bytes[read_bytes_]));
}

void Journal::pop() { read_bytes_ += stored_bytes(front()->text_bytes); }

Journals::Journals() {
  pthread_key_create(&key_, [](void* ending) {
    auto* const journal = static_cast<Journal*>(ending);
    if (journal->shortcut != nullptr) *journal->shortcut = nullptr;
    journal->thread_ended = true;
  });
}

[[gnu::hot]] Journal& Journals::mine() {
  if (void* known = pthread_getspecific(key_)) return *static_cast<Journal*>(known);
  const Lock lock(mutex_);
  Journal& journal = *arrivals_.emplace_back(std::make_unique<Journal>(syscall(SYS_gettid)));
  pthread_setspecific(key_, &journal);
  return journal;
}

bool Journals::is_any_launching() const {
  return std::ranges::any_of(journals_, [](const auto& each) { return each->is_launching(); });
}

void Journals::start_afresh() {
  drain([](int64_t /*thread*/, const HostEvent& /*event*/) {}, [](int64_t /*thread*/) {});
  overflowed_ = false;
  for (const auto& journal : journals_) {
    journal->polls = {};
    journal->stacks = nullptr;
    journal->context = nullptr;
    journal->overflowed = false;
  }
}

void Journals::drain(const std::function<void(int64_t, const HostEvent&)>& on_event,
                     const std::function<void(int64_t)>& on_ended) {
  // Later events are left, since what led to one on another thread may not be visible yet.
  const int64_t until_ns = monotonic_ns();
  {
    const Lock lock(mutex_);
    std::ranges::move(arrivals_, std::back_inserter(journals_));
    arrivals_.clear();
  }

  std::vector<std::pair<int64_t, Journal*>> earliest_first;
  const auto enqueue = [&](Journal& journal) {
    const HostEvent* event = journal.front();
    if (event == nullptr || event->time_ns > until_ns) return;
    earliest_first.emplace_back(event->time_ns, &journal);
    std::ranges::push_heap(earliest_first, std::greater());
  };
  for (const auto& journal : journals_) enqueue(*journal);
  while (!earliest_first.empty()) {
    std::ranges::pop_heap(earliest_first, std::greater());
    Journal& journal = *earliest_first.back().second;
    earliest_first.pop_back();
    on_event(journal.thread(), *journal.front());
    journal.pop();
    enqueue(journal);
  }

  std::erase_if(journals_, [&](const auto& journal) {
    overflowed_ |= journal->overflowed;
    const bool over = journal->thread_ended && journal->front() == nullptr;
    if (over) on_ended(journal->thread());
    return over;
  });
}

}  // namespace gpuprofile::capture
