// What one Launcher's launches take, going by those of them that were timed.
#pragma once

#include <deque>
#include <functional>

#include "capture/collector/estimates/timing.h"

namespace gpuprofile::capture {

/// Each launch is taken to be like the timed launch that is nearest to it in time. So an estimate
/// follows a program from one phase to the next.
class Model {
 public:
  Model(Launcher& modelled, bool wanted) : launcher(modelled), is_wanted(wanted) {}

  void add(const std::shared_ptr<Timing>& timing);
  /// Null if none was timed.
  const std::shared_ptr<Timing>& nearest(int64_t at_ns) const;
  /// For a launch that was in a bracket: its own timing, unless a better one agrees with that.
  const std::shared_ptr<Timing>& best_for(const std::shared_ptr<Timing>& own) const;
  /// Of the latest few. 0 if none was timed.
  double usual_ns() const { return usual_ns_; }
  /// Its first timings are often rough, and one is too few to show a spread.
  bool needs_timings() const { return added_ < 3 && closed_brackets < 16; }

  /// Counts a launch in this period. It lasted `ns`, if there is a `timing`.
  void book(const std::shared_ptr<Timing>& timing, bool is_own, int64_t ns, int64_t size);
  std::span<const std::shared_ptr<Timing>> booked() const { return booked_; }

  /// Hands over the totals of each piece of work in this period, and begins the next. Timings of
  /// launches before `settled_ns` are no longer needed. `extra_bias` is a share of each time.
  using Take = std::function<void(const Work&, const Tally&)>;
  void close_period(int64_t settled_ns, double extra_bias, const Take& take);

  Launcher& launcher;
  /// The settings leave some of its work in the log.
  const bool is_wanted;
  /// How many of its launches are in brackets that are still open.
  int64_t open_brackets = 0;
  int64_t closed_brackets = 0;
  int64_t launches_since_bracket = 0;
  /// How many launches there have been since Odds last looked, and how many there usually are.
  struct Pace {
    int64_t launches = 0;
    double usual = 0;
  } pace;

 private:
  void add_to(std::vector<Tally>& tallies, Tally& whole, const Timing& timing,
              double extra_bias) const;

  /// In the order of time. They are all rough, or none is.
  std::deque<std::shared_ptr<Timing>> timings_;
  /// The latest that has its nodes' times.
  std::shared_ptr<const Timing> by_node_;
  int64_t added_ = 0;
  double usual_ns_ = 0;

  std::vector<std::shared_ptr<Timing>> booked_;
  Timing::Booked untimed_;
};

}  // namespace gpuprofile::capture
