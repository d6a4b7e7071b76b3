// Timing a launch by a bracket: an event before it in its stream, and another after it.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "base/mutex.h"
#include "cupti/events.h"
#include "cupti/sampling/timed_graph.h"

namespace gpuprofile::cupti {

enum class BracketKind : uint8_t {
  /// Its events have no times, so all that is learnt is when the host sees them reached. A timed
  /// event blocks its hardware queue until the work before it ends, and other streams may share
  /// that queue. So this is the kind for work that may never end.
  watched,
  /// On an idle stream, its time includes that of the launch call.
  timed,
  /// The stream is held until both events are queued, which keeps the call's time out. Only for a
  /// call that does not wait for the GPU.
  held,
};

/// What is known of a bracket. Times are on the monotonic clock, and 0 until they are known.
struct BracketReading {
  /// A moment lies between the last look before it and the first look after it.
  struct Moment {
    int64_t after_ns = 0;
    int64_t by_ns = 0;
  };

  Moment start;
  Moment end;
  /// Nothing more will be learnt: it has ended, or its context has faulted or is gone.
  bool closed = false;
  bool is_watched = false;
  /// The time between timed events, less what the events themselves take.
  OptionalInt gpu_ns;
  /// How much of that may be the launch call's.
  int64_t call_ns = 0;
  /// For how long its own calls held the program up.
  int64_t cost_ns = 0;
  /// How far off the time that was taken off for events may be.
  int64_t error_ns = 0;
  /// It held a TimedGraph, whose nodes follow in the order of its work.
  bool was_clone = false;
  std::vector<TimedGraph::Span> nodes;
};

/// The brackets of one context. Any thread may use it, and it is never destroyed.
class Stopwatch {
 public:
  struct Bracket;

  explicit Stopwatch(int64_t device);
  ~Stopwatch() = delete;

  /// There are no brackets until this has been called, with its context current. It waits for as
  /// long as any stream is full. No later call creates an event.
  void prepare();

  /// Just before the launch. Null if there can be no bracket just now. Else `close` must follow.
  /// A stream keeps some room for a kernel's first launch, which is the likeliest to hang.
  Bracket* open(Stream stream, BracketKind kind, bool is_first, std::shared_ptr<TimedGraph> graph);
  /// Just after it. The bracket must then be read until it is closed.
  void close(Bracket& bracket);
  /// The caller spares captures.
  BracketReading read(Bracket& bracket);

  /// Before a call that may end the context: reads all brackets, and leaves the driver alone until
  /// `resume` or `stop`.
  void pause();
  void resume();
  /// For good. Each bracket closes as it stands.
  void stop();
  /// After `stop`, if the context lives on. It waits for as long as any stream is full.
  void destroy_spare_events();

  /// A launch call that waits for its stream would wait for ever, while that is held. So a thread
  /// that never calls the driver must call this now and then: it releases the holds that were
  /// there at its last call.
  void release_overdue();
  /// When that thread stops calling.
  void release_all() { release(holds_); }

 private:
  void make_brackets(size_t count, bool timed);
  Bracket* take_bracket(Stream stream, bool timed, int most_in_stream);
  void give_back(Bracket& bracket) REQUIRES(mutex_);
  void look_at(Bracket& bracket) REQUIRES(mutex_);
  void finish(Bracket& bracket) REQUIRES(mutex_);
  /// False if it was released already.
  bool release(uint32_t hold);

  int64_t overhead_error_ns_;
  /// The GPU waits until this reaches a hold's number. It is registered with the context.
  std::atomic<uint32_t>* released_;
  /// Its address for the GPU, or 0.
  uint64_t released_address_ = 0;
  std::atomic<uint32_t> holds_ = 0;
  uint32_t holds_at_last_call_ = 0;

  /// Nothing is queued under it, since that may wait for the GPU.
  Mutex mutex_;
  int pauses_ GUARDED_BY(mutex_) = 0;
  bool is_stopped_ GUARDED_BY(mutex_) = false;
  /// How many brackets each stream has.
  std::map<Stream, int> in_streams_ GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<Bracket>> brackets_ GUARDED_BY(mutex_);
  std::vector<Bracket*> spare_timed_ GUARDED_BY(mutex_);
  std::vector<Bracket*> spare_watched_ GUARDED_BY(mutex_);
  /// The least time that was seen between two events in a row.
  int64_t event_ns_ GUARDED_BY(mutex_) = 0;
  std::atomic<int> calibrations_ = 0;
};

}  // namespace gpuprofile::cupti
