// The places at which the GPU goes idle again and again, and what each would give back.
#pragma once

#include <compare>
#include <map>

#include "analysis/timeline/gap_finder.h"
#include "model/instances.h"

namespace gpuprofile::tool {

/// Fewer repeats than this are no loop.
inline constexpr int64_t fewest_repeats = 10;
/// Where the loop is known, these are enough.
inline constexpr int64_t fewest_repeats_in_a_loop = 3;

/// A place in the program at which the GPU goes idle.
struct Pause {
  Cause cause;
  NameId before;
  NameId after;
  RangeId range;
  /// Each gap here took a while and loaded code.
  bool compiles = false;
  /// It came `fewest_repeats` times in one process.
  bool is_frequent = false;
  auto operator<=>(const Pause&) const = default;
};

/// Its origins are the calls and host samples in those gaps.
struct PauseCost : Occurrences {
  /// The same time, by the work on either side.
  OriginTimes before;
  OriginTimes after;

  void merge(const PauseCost& other);
};

/// A place in the program at which the host waits for the GPU.
struct WaitSite {
  NameId call;
  /// What it waits for.
  NameId work;
  EventKind kind;
  bool downloads;
  RangeId range;
  auto operator<=>(const WaitSite&) const = default;
};

/// No time here includes what tracing is known or taken to have added.
class Habits {
 public:
  /// Of each kind. Further places give no finding.
  static constexpr size_t max_places = 20'000;

  /// One device's gaps come together, in order.
  void add(const Gap& gap);
  void end_device();

  /// Only the gaps whose length recurs, at one place and in one process.
  const std::map<Pause, PauseCost>& pauses() const { return pauses_; }
  /// The idle time after each wait for which the host would have had work queued, had it not
  /// waited. Only where one process waits `fewest_repeats` times.
  const std::map<WaitSite, Occurrences>& waits() const { return waits_; }
  /// Short gaps before kernels, which a graph would close.
  const Occurrences& late_launches() const { return late_launches_; }
  /// The host's time in gaps that ended with newly compiled code, whether they recur or not.
  const PauseCost& compiles() const { return compiles_; }
  const std::optional<Instance>& first_compile() const { return first_compile_; }
  /// Of the pauses that do not recur.
  Total one_off_ns() const { return one_off_ns_; }
  /// Busy time after which the host was late anyway, so that faster kernels would gain nothing.
  Total slack_ns() const { return slack_ns_; }

 private:
  /// By the number of bits in their length.
  using Lengths = std::map<int, PauseCost>;

  /// A wait, and the idle time that has been put down to it so far.
  struct Waiting {
    WaitSite site{};
    Event call;
    /// How far ahead of the GPU the host would still be, but for that wait.
    Total lead_ns = 0;
    Total idle_ns = 0;
    Total until_ns = 0;
  };

  void add_pauses(const Gap& gap);
  void add_compile(const Gap& gap);
  void add_wait(const Gap& gap);
  void close_wait();
  void add_slack(const Gap& gap);
  void keep_recurring(Pause place, const Lengths& lengths);

  std::map<Pause, PauseCost> pauses_;
  std::map<WaitSite, Occurrences> waits_;
  Occurrences late_launches_;
  PauseCost compiles_;
  std::optional<Instance> first_compile_;
  Total one_off_ns_ = 0;
  Total slack_ns_ = 0;

  // Of the current device.
  std::map<Pause, Lengths> device_pauses_;
  std::map<WaitSite, Occurrences> device_waits_;
  Waiting waiting_;
  /// The end of the last gap for which the host was to blame.
  std::optional<Total> fed_from_ns_;
};

}  // namespace gpuprofile::tool
