// Finds the gaps in one device's work, and shares each out among its causes.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/timeline/event.h"

namespace gpuprofile::tool {

/// The first four are the kinds of calls, in the order of EventKind.
enum class Cause : uint8_t { wait, alloc, free, load, launch, host, unknown };
inline constexpr auto cause_names =
    std::to_array<std::string_view>({"wait", "alloc", "free", "load", "launch", "host", "unknown"});
inline std::string_view name_of(Cause cause) { return cause_names.at(static_cast<size_t>(cause)); }

struct ByCause {
  std::array<Total, cause_names.size()> ns{};

  Total& operator[](Cause cause) { return ns[static_cast<size_t>(cause)]; }
  Total operator[](Cause cause) const { return ns[static_cast<size_t>(cause)]; }
  ByCause& operator+=(const ByCause& other);
  Total total() const;
  Cause largest() const;
};

/// A host that takes longer than this between two launches is doing something else.
inline constexpr int64_t longest_launch_ns = 100'000;

/// When the host asked for it, or failing that when it began.
inline int64_t asked_ns(const Event& event) {
  return event.launch_ns != Event::never ? event.launch_ns : event.start_ns;
}

struct Gap {
  Total start_ns = 0;
  Total length_ns = 0;
  /// These add up to `length_ns`.
  ByCause causes;
  /// Of the `unknown` cause: work that was launched while tracing was off may have run.
  Total untraced_ns = 0;
  /// Of the `unknown` cause: work of which CUPTI makes no record may have run.
  Total unseen_ns = 0;
  /// The work that ended as the gap began, and the work that ended the gap.
  Event before;
  Event after;
  /// The next work had been launched well before the gap began.
  bool queued = false;
  /// The call that took most of the gap.
  std::optional<NameId> call;
  /// The longest wait that the GPU's running dry brought to an end.
  std::optional<Event> wait;
  /// The innermost range that was open for most of the gap.
  RangeId range = RangeTree::root;
};

/// The work of a process that has no record.
struct UnseenWork {
  /// From when there can be any.
  OptionalInt from_ns;
  /// The host launches it too, so it can begin even after a wait has emptied the GPU.
  bool from_host = false;
};

class GapFinder {
 public:
  /// `knows_calls` says whether the process's calls were being logged.
  GapFinder(bool knows_calls, UnseenWork unseen) : knows_calls_(knows_calls), unseen_(unseen) {}

  /// Events come in the order of their start.
  void add_range(const Event& range);
  void add_call(const Event& call);
  /// Tracing started then.
  void add_window(int64_t opened_ns);
  /// Takes work or an interval, and gives the gap before it, or null. That lasts until the next
  /// call.
  const Gap* add_work(const Event& work);
  /// For how long the program went on waiting after the last work, for some that has no record.
  Total unseen_at_end_ns() const;

 private:
  /// What a thread's calls took of one gap.
  struct Calls {
    std::array<Total, 4> ns{};
    Total longest_ns = 0;
    std::optional<NameId> longest;
    std::optional<Event> wait;

    void add(const Event& call, Total from_ns, Total to_ns);
  };

  struct Thread {
    /// It may still be under way.
    std::optional<Event> latest;
    /// The calls before it, in the gap that began at `since_ns`.
    Calls earlier;
    Total since_ns = 0;
    std::vector<Event> ranges;
  };

  Thread* thread(uint32_t id);
  /// When tracing started again, if this is the first work launched since.
  OptionalInt take_window(const Event& work);
  Calls calls_of(const Thread& thread) const;
  Total unseen_part() const;
  void blame_calls(const Thread& thread);
  void blame_the_rest();
  RangeId range_of(const Thread* thread) const;

  bool knows_calls_;
  UnseenWork unseen_;
  /// The latest wait, which may still be under way, and the one before it.
  std::array<Event, 2> waits_{};
  std::unordered_map<uint32_t, Thread> threads_;
  std::deque<int64_t> windows_ns_;
  /// Of the work so far, that which ends last.
  std::optional<Event> last_;
  Gap gap_;
};

}  // namespace gpuprofile::tool
