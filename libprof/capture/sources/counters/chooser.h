// Which launches are to be counted.
#pragma once

#include <map>
#include <unordered_map>

#include "base/mutex.h"
#include "capture/program/known_kernels.h"
#include "capture/sources/counters/budget.h"
#include "cupti/events.h"
#include "settings/counter_settings.h"

namespace gpuprofile::capture {

/// Any thread may use it.
class Chooser {
 public:
  /// Beyond these, a new kernel or shape is not counted.
  static constexpr size_t max_shapes = 1U << 16U;

  /// The history of a kernel, or of one of its shapes. Moments are numbers of launches of any
  /// kernel, since counting itself stretches the times between them.
  struct History {
    bool accepted = false;
    int64_t launches = 0;
    int64_t last_seen = 0;
    int64_t longest_gap = 0;
    int64_t times_counted = 0;
    /// The first of its launches that `every` may count.
    int64_t next_due = 0;
    int64_t last_turn = 0;
    /// For a budget: the GPU time of all its launches.
    int64_t gpu_ns = 0;
    /// For a kernel: the turns of all its shapes.
    int64_t turns = 0;
  };

  /// One launch.
  struct Sighting {
    /// These last for ever. Both are null for a launch that is never counted.
    History* kernel = nullptr;
    History* shape = nullptr;
    /// Among the launches of that shape, from 1.
    int64_t ordinal = 0;
    int64_t moment = 0;
    bool due = false;
  };

  /// Why no launch has been due.
  enum class Obstacle : uint8_t { none, filter, budget };

  /// How far the turns have gone round.
  struct Reach {
    int64_t launches = 0;
    int64_t launches_chosen = 0;
    int64_t kernels = 0;
    int64_t kernels_chosen = 0;
    int64_t gpu_ns = 0;
    int64_t gpu_ns_of_kernels_chosen = 0;
  };

  /// `spreads`: passes are spread over launches, which must then be told apart by shape.
  Chooser(KernelFilter kernels, LaunchChoice launches, bool spreads = false)
      : filter_(std::move(kernels)),
        choice_(launches),
        spreads_(spreads),
        budget_(launches.share) {}

  Sighting see(const KnownKernel& kernel, const cupti::LaunchRequest& request);
  /// Uses up the launch's turn. False if another has used it since `see`.
  bool claim(const Sighting& sighting);
  /// The same, for a launch that is not due.
  void give_turn(const Sighting& sighting);
  /// Takes back a claim that came to nothing.
  void refund(const Sighting& sighting);
  /// Under `first`, its shape gets no further turn.
  void needs_no_more(const Sighting& sighting);
  bool has_had_turn(const Sighting& sighting);
  /// For a launch that cannot be counted, so that a budget goes on to other kernels.
  void pass_over(const Sighting& sighting);
  /// Whether by `now` that launch's shape has had ample time to come again.
  bool is_overdue(const Sighting& earlier, const Sighting& now);
  /// Whether by `now` launches of that shape have been away for much longer than they ever were.
  bool has_stopped(const Sighting& earlier, const Sighting& now);
  /// Whether the one's shape has gone without a turn for longer than the other's.
  bool has_waited_longer(const Sighting& one, const Sighting& other);
  /// No later launch is due. False if it had stopped before.
  bool stop() { return !stopped_.exchange(true); }
  Obstacle obstacle();
  Reach reach();
  bool accepts(const KnownKernel& kernel) const {
    return filter_.accepts(kernel.name, kernel.signature);
  }
  /// Whether the user gave its very name, rather than a glob.
  bool is_named(const KnownKernel& kernel) const;
  bool overflowed() const { return overflowed_; }

  bool has_budget() const { return choice_.rule == LaunchChoice::Rule::budget; }
  /// Always true without a budget.
  bool can_afford() const { return budget_.can_afford(monotonic_ns()); }
  void charge(Duration held);
  void add_gpu_time(const std::unordered_map<const KnownKernel*, int64_t>& gpu_ns);

 private:
  struct Shape {
    const KnownKernel* kernel = nullptr;
    Extent grid{};
    Extent block{};
    int64_t smem_dynamic = 0;
    auto operator<=>(const Shape&) const = default;
  };

  void note_launch(History& history) const REQUIRES(mutex_);
  void take_turn(const Sighting& sighting) REQUIRES(mutex_);
  void end_turn(History& kernel) REQUIRES(mutex_);
  bool is_absent(const History& kernel) const REQUIRES(mutex_);
  bool is_due(const Sighting& sighting) REQUIRES(mutex_);
  bool is_next_in_line(const History& kernel) REQUIRES(mutex_);

  const KernelFilter filter_;
  const LaunchChoice choice_;
  const bool spreads_;
  Budget budget_;
  std::atomic<bool> overflowed_ = false;
  std::atomic<bool> stopped_ = false;

  Mutex mutex_;
  int64_t now_ GUARDED_BY(mutex_) = 0;
  bool any_was_due_ GUARDED_BY(mutex_) = false;
  std::unordered_map<const KnownKernel*, History> kernels_ GUARDED_BY(mutex_);
  std::map<Shape, History> shapes_ GUARDED_BY(mutex_);
  /// The kernel that a budget is waiting for.
  const History* awaited_ GUARDED_BY(mutex_) = nullptr;
};

}  // namespace gpuprofile::capture
