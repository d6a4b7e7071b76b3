// Takes one context's launches in turn, so that each counted kernel runs alone.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "base/mutex.h"
#include "capture/sources/counters/batch.h"
#include "capture/sources/counters/shared.h"
#include "capture/sources/counters/spread.h"
#include "cupti/counters/gpu_context.h"

namespace gpuprofile::capture {

/// While a batch is open, every kernel of the context is counted. So a counted launch keeps the
/// turn until its call returns, and any other launch closes the batch first. Any thread may use
/// it. It must outlive the thread of its own that may be watching it.
class ContextCounter {
 public:
  ContextCounter(SharedCounting& shared, cupti::Context context)
      : shared_(shared), context_(context) {}

  /// Whether this launch is due, or could begin the next pass of a spread.
  bool awaits(const Candidate& launch) const;

  /// Before a launch. If true, it is now being counted, and the same thread must call
  /// `end_counted` after it. Otherwise it must call `end_uncounted`.
  bool begin(const Candidate& launch) UNCHECKED_LOCKING;
  void end_counted(bool launched) UNCHECKED_LOCKING;

  /// Around a call whose work must not be counted.
  void begin_uncounted();
  void end_uncounted() { --passing_; }
  /// If so, a counted kernel is not traced.
  bool replays() const { return replays_ && !is_sampling_; }
  /// If so, copies and empty graphs may pass with no `begin_uncounted`.
  bool is_sampling() const { return is_sampling_; }
  /// The kernel whose measured launch has not returned after `time`. Else null.
  const KnownKernel* held_for(Duration time) const;

  /// Before a graph is run node by node: waits until the context is idle, if all its nodes are
  /// safe.
  Refusal make_room_for(std::span<const Candidate> nodes);

  /// Reads what is pending, however long that takes.
  void close_batch();
  /// The same, if the context falls idle in time. True if no batch is open then.
  bool close_batch_by(int64_t deadline_ns);
  /// The context is about to end. A later one may get its handle.
  void retire();

 private:
  /// The launch that has the turn.
  struct Admitted {
    Candidate launch;
    int64_t since_ns = 0;
    /// In the place of the record that tracing does not make of a replayed kernel.
    std::optional<cupti::Activity> record;
  };

  Refusal decide(const std::function<Refusal()>& check) REQUIRES(turn_);
  Refusal get_ready() REQUIRES(turn_);
  void choose_method() REQUIRES(turn_);
  Refusal admit(const Candidate& launch) REQUIRES(turn_);
  Refusal check_counters(const Candidate& launch) REQUIRES(turn_);
  bool fits_open_batch(const Candidate& launch) const REQUIRES(turn_);
  bool fits_spread(const Chooser::Sighting& launch) REQUIRES(turn_);
  bool wait_until_alone() REQUIRES(turn_);
  bool wait_until_idle(int64_t deadline_ns) REQUIRES(turn_);
  void open(const Candidate& launch) REQUIRES(turn_);
  void close() REQUIRES(turn_);
  void close_if_idle_by(int64_t deadline_ns) REQUIRES(turn_);
  void attempt(const std::function<void()>& step) REQUIRES(turn_);
  bool is_open() const REQUIRES(turn_) { return batch_ && batch_->is_open(); }

  void watch();

  SharedCounting& shared_;
  cupti::Context context_;
  /// Uncounted calls that are in the driver now.
  std::atomic<int> passing_ = 0;
  std::atomic<bool> replays_ = false;
  /// The batch is a SourceBatch.
  std::atomic<bool> is_sampling_ = false;
  /// While a measured launch is under way.
  std::atomic<const KnownKernel*> running_ = nullptr;
  std::atomic<int64_t> running_since_ns_ = 0;
  /// The spread's, for those without the turn.
  std::atomic<const Chooser::History*> leader_ = nullptr;

  Mutex turn_;
  std::optional<cupti::GpuContext> gpu_ GUARDED_BY(turn_);
  const metrics::Plan* plan_ GUARDED_BY(turn_) = nullptr;
  std::optional<PassSpreader> spread_ GUARDED_BY(turn_);
  std::unique_ptr<Batch> batch_ GUARDED_BY(turn_);
  Admitted admitted_ GUARDED_BY(turn_);
  /// The first counted launch starts the profiler, which no budget could pay for.
  bool started_ GUARDED_BY(turn_) = false;
  /// The work up to the context's mark has outlasted one wait, and is not waited for again.
  bool overdue_ GUARDED_BY(turn_) = false;
  bool watched_ GUARDED_BY(turn_) = false;
  /// After a failure, nothing is counted before this time.
  int64_t resume_ns_ GUARDED_BY(turn_) = 0;
};

}  // namespace gpuprofile::capture
