// How the program's threads tell the collector what they did, without a lock.
#pragma once

#include <pthread.h>

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "base/mutex.h"
#include "capture/program/host_event.h"

namespace gpuprofile::capture {

struct ThreadStacks;

/// A queue of events from one thread to the collector. It is a chain of blocks that go round, so it
/// allocates only when it has to grow.
class Journal {
 public:
  /// Longer text is cut.
  static constexpr size_t max_text_bytes = 120U << 10U;

  explicit Journal(int64_t thread);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  int64_t thread() const { return thread_; }

  /// For the owning thread. False if the event is dropped, as 64 MiB are waiting already.
  bool add(int64_t time_ns, const HostEvent::What& what, std::string_view text = {});

  /// Under launch sampling, round a launch call. Its event, which follows, is fetched meanwhile.
  void begin_launch() {
    is_launching_.store(true, std::memory_order_relaxed);
    __builtin_prefetch(writing_, 1);
    __builtin_prefetch(next_event_, 1);
  }
  void end_launch(int64_t enter_ns, const Launched& launch);
  void end_launch(int64_t enter_ns, const Launched& launch, const StackNote& stack);

  // For the collector.
  bool is_launching() const { return is_launching_; }
  const HostEvent* front();
  void pop();

  /// The owning thread's current run of polls.
  struct Polls {
    int64_t first_ns = 0;
    int64_t last_ns = 0;
    int64_t count = 0;
  } polls;

  /// The owning thread's. Null until it first takes a stack.
  std::shared_ptr<ThreadStacks> stacks;

  /// The owning thread's: where it last launched, if a source follows that.
  cupti::Context context = nullptr;

  /// A thread-local pointer to this journal, which is cleared when the thread ends.
  Journal** shortcut = nullptr;
  std::atomic<bool> overflowed = false;
  std::atomic<bool> thread_ended = false;

 private:
  struct Block;
  bool next_block();

  int64_t thread_;
  std::atomic<Block*> spare_ = nullptr;

  // The two sides keep to their own cache lines.
  alignas(64) Block* writing_;
  /// Only a hint.
  const void* next_event_ = nullptr;
  std::atomic<bool> is_launching_ = false;
  size_t blocks_ = 1;
  alignas(64) Block* reading_;
  size_t read_bytes_ = 0;
  size_t readable_bytes_ = 0;
};

/// The journals of all threads. One for each process, never destroyed.
class Journals {
 public:
  Journals();

  /// The calling thread's.
  Journal& mine();

  /// For the collector: hands over all events so far, in the order of time across threads. Then
  /// names each thread that has ended.
  void drain(const std::function<void(int64_t thread, const HostEvent&)>& on_event,
             const std::function<void(int64_t thread)>& on_ended);
  /// Forgets all that concerns an earlier session. No thread may be adding to a journal.
  void start_afresh();
  bool overflowed() const { return overflowed_; }
  bool is_any_launching() const;

 private:
  /// Its destructor runs when a thread ends. A thread_local's would also run at exit, while the
  /// main thread can still launch.
  pthread_key_t key_{};
  Mutex mutex_;
  std::vector<std::unique_ptr<Journal>> arrivals_ GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<Journal>> journals_;
  bool overflowed_ = false;
};

}  // namespace gpuprofile::capture
