// One stream, as launch sampling follows it: what is queued on it, and when that should have run.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <variant>

#include "capture/collector/estimates/ledger.h"
#include "capture/launch.h"

namespace gpuprofile::capture {

/// A launch, as far as a `recent` or an `unfinished` line needs it.
struct Sighting {
  uint32_t id = 0;
  const Launcher* launcher = nullptr;
  int64_t thread = 0;
  int64_t enter_ns = 0;
  std::shared_ptr<const OpenRanges> ranges;
  /// Only a launch in a bracket has one.
  std::shared_ptr<const Stack> stack;
  std::shared_ptr<const CollectiveCalls> collectives;
};

class Lane;

/// How far a lane's estimates had come at some point.
struct LaneProgress {
  int64_t position = 0;
  /// All of its work so far, with the gaps.
  int64_t queued_ns = 0;
  /// When the last piece would have ended with nothing ahead of it.
  int64_t soonest_end_ns = 0;
  int64_t end_ns = 0;
  /// How many times waits had corrected the lane.
  int64_t corrections = 0;
};

/// A place in a lane's queue, where an event was recorded or a wait began.
struct Point {
  std::weak_ptr<Lane> lane;
  /// How many launches and joins are before it.
  int64_t position = 0;
  /// Empty until the estimates have come that far.
  std::optional<LaneProgress> reached;
};

/// The program saw that the work before some points ended between two times.
struct Wait {
  int64_t began_ns = 0;
  int64_t after_ns = 0;
  int64_t by_ns = 0;
  size_t points_left = 0;
  /// Of the points so far, the one that was estimated to be last.
  std::shared_ptr<const Point> last;
};

/// A launch in a bracket.
struct Bracketed {
  Sighting launch;
  /// Null if the launch failed.
  Model* model = nullptr;
  int64_t size = 0;
  cupti::Stopwatch& stopwatch;
  cupti::Stopwatch::Bracket& bracket;
  int64_t position = 0;
  /// That of the launch before it.
  int64_t previous_position = 0;
  cupti::BracketReading reading;
  /// What waits have shown of its end.
  cupti::BracketReading::Moment end_by_waits{0, INT64_MAX};
  std::shared_ptr<Timing> timing;
  /// Its launcher's launches since the last one in a bracket, with itself.
  int64_t stands_for = 1;
};

/// Used by the collector alone. Calls are queued as they come. They are booked a moment later, when
/// there are timings from both sides of them.
class Lane : public std::enable_shared_from_this<Lane> {
 public:
  Lane(cupti::Context owner, bool takes_turns) : context(owner), blocking(takes_turns) {}

  void add_launch(Sighting launch, Model& model, int64_t size, DeviceLedger& ledger,
                  std::shared_ptr<const Bracketed> bracketed);
  /// At the end of its queue.
  std::shared_ptr<const Point> add_point();
  void add_join(std::shared_ptr<const Point> point);
  void add_wait(std::shared_ptr<const Point> point, std::shared_ptr<Wait> wait);
  /// All up to that position had ended by that time, and so had all that it joined.
  void confirm(int64_t position, int64_t by_ns);

  struct Clock {
    int64_t now_ns = 0;
    /// Launches after this are left for later.
    int64_t settled_ns = 0;
    /// Nothing more will be learnt, so what is not known to have ended gets no time.
    bool is_final = false;
  };
  /// Books what can be. False if that was nothing.
  bool advance(const Clock& clock);

  int64_t position() const { return position_; }
  int64_t confirmed() const { return confirmed_; }
  /// When the last of that was learnt.
  int64_t confirmed_ns() const { return confirmed_ns_; }
  bool has_unconfirmed_launch() const { return last_position > confirmed_; }
  /// Whether it has joined an unconfirmed point of a lane for which `is_stuck` holds.
  bool waits_for(const std::function<bool(const Lane&)>& is_stuck) const;
  bool is_booked() const { return queue_.empty(); }

  const cupti::Context context;
  /// It takes turns with the legacy default stream.
  bool blocking;
  /// The positions that it and that stream last joined one another at.
  int64_t joined_legacy = 0;
  int64_t joined_by_legacy = 0;

  /// Its last launch, with the position of that and of the one before.
  Sighting last;
  int64_t last_position = 0;
  int64_t previous_position = 0;
  /// Oldest first.
  std::deque<std::shared_ptr<Bracketed>> open_brackets;

 private:
  struct Queued {
    Model* model = nullptr;
    int64_t enter_ns = 0;
    int64_t size = 0;
    std::shared_ptr<const Bracketed> bracketed;
  };
  struct Join {
    std::shared_ptr<const Point> point;
  };
  struct Waited {
    std::shared_ptr<const Point> point;
    std::shared_ptr<Wait> wait;
  };
  using Item = std::variant<Queued, std::shared_ptr<Point>, Join, Waited>;

  // Each is false if the item must stay in the queue for now.
  bool book(const Queued& launch, const Clock& clock);
  bool book(const std::shared_ptr<Point>& point, const Clock& clock);
  bool book(const Join& join, const Clock& clock);
  bool book(const Waited& waited, const Clock& clock);

  void book_running(const Bracketed& bracketed, const Clock& clock);
  void book_busy(int64_t start_ns, int64_t ns, const Model& model, const Clock& clock);
  /// With the corrections that were made since.
  int64_t end_of(const LaneProgress& progress) const;
  /// That work ended then, and not at `expected_ns`.
  void correct(const LaneProgress& progress, int64_t expected_ns, int64_t end_ns);

  std::deque<Item> queue_;
  int64_t position_ = 0;
  int64_t confirmed_ = 0;
  int64_t confirmed_ns_ = 0;
  /// Those that are not confirmed, each with its own position.
  std::deque<std::pair<int64_t, std::shared_ptr<const Point>>> joins_;

  /// Null until it has had a launch.
  DeviceLedger* ledger_ = nullptr;
  LaneProgress booked_;
  /// The point of the last correction, with the time that it gave.
  LaneProgress corrected_;
  int64_t busy_until_ns_ = 0;
  /// What has been booked of a launch that is still running.
  int64_t running_ns_ = 0;
};

}  // namespace gpuprofile::capture
