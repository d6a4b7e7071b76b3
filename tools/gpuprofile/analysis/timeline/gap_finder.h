// Finds the gaps in one device's work, and shares each out among its causes.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/timeline/event.h"

namespace gpuprofile::tool {

enum class Cause : uint8_t { wait, alloc, free, load, launch, host, callback, tracing, unknown };

struct CauseRow {
  Cause cause;
  std::string_view name;
  /// The kind of call whose time it is, if any.
  std::optional<EventKind> call;
  std::string_view meaning;
};

/// Where calls overlap or times are equal, the earlier row has precedence.
inline constexpr auto all_causes = std::to_array<CauseRow>({
    {Cause::wait, "wait", EventKind::wait,
     "the host had waited for the GPU, so nothing was queued"},
    {Cause::alloc, "alloc", EventKind::alloc, "the host was allocating memory"},
    {Cause::free, "free", EventKind::free, "the host was freeing memory"},
    {Cause::load, "load", EventKind::load, "the host was loading or compiling code"},
    {Cause::launch, "launch", {}, "the host could not launch fast enough"},
    {Cause::host, "host", {}, "the host was doing something else"},
    {Cause::callback, "callback", {}, "a stream was running one of the program's host functions"},
    {Cause::tracing, "tracing", {}, "the profiler was slowing the launch of a graph"},
    {Cause::unknown, "unknown", {}, "the log does not show what happened"},
});
inline const CauseRow& row_of(Cause cause) {
  return *std::ranges::find(all_causes, cause, &CauseRow::cause);
}
inline std::string_view name_of(Cause cause) { return row_of(cause).name; }

struct ByCause {
  std::array<Total, all_causes.size()> ns{};

  Total& operator[](Cause cause) { return ns[static_cast<size_t>(cause)]; }
  Total operator[](Cause cause) const { return ns[static_cast<size_t>(cause)]; }
  ByCause& operator+=(const ByCause& other);
  Total total() const;
  Cause largest() const;
};

/// A host that takes longer than this between two launches is doing something else.
inline constexpr int64_t longest_launch_ns = 100'000;

/// The part of a gap that one call, host sample or launch accounts for.
struct GapShare {
  Cause cause;
  OriginId origin;
  Total ns;
};

/// How far one device's run has come.
struct Moment {
  int64_t time_ns = 0;
  int64_t busy_ns = 0;
  /// Since its first operation, less the time in which tracing was off.
  int64_t traced_ns = 0;
};

struct Gap {
  Total start_ns = 0;
  Total length_ns = 0;
  /// These add up to `length_ns`.
  ByCause causes;
  /// These add up to all causes but `unknown` and `launch`, which is the next work's. The GapSharer
  /// fills them in.
  std::vector<GapShare> shares;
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
  /// The longest wait that ended because the GPU had run out of work.
  std::optional<Event> wait;
  /// The innermost range that was open for most of the gap.
  RangeId range = RangeTree::root;
  /// The likeliest sign of compiling among what any thread loaded in it.
  Loaded loaded = Loaded::nothing;
  /// About how much of it the tracing of single launches added. That is in any of the causes.
  Total own_ns = 0;
  /// The start of the next work. It is filled in even if the length is 0.
  Moment end;

  /// Empty unless a call is its main cause.
  std::optional<NameId> main_call() const {
    const Cause cause = causes.largest();
    if (cause == Cause::wait && wait) return wait->name;
    return row_of(cause).call ? call : std::nullopt;
  }
  Instance instance() const { return {saturated(start_ns), saturated(length_ns), after.process}; }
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
  /// `knows_calls` says whether the process's calls were being logged, and `by_cupti` whether its
  /// launches bear the cost of tracing.
  GapFinder(bool knows_calls, bool by_cupti, UnseenWork unseen)
      : knows_calls_(knows_calls), by_cupti_(by_cupti), unseen_(unseen) {}

  /// Events come in the order of their start. Fills in the gap before work or an interval. If there
  /// is none, it only sets the length to 0.
  void add(const Event& event, Gap& gap);
  /// For how long the program went on waiting after the last work, for some that has no record.
  Total unseen_at_end_ns() const;

 private:
  /// What a thread's calls took of one gap.
  struct Calls {
    ByCause ns;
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

  void add_range(const Event& range);
  void add_call(const Event& call);
  void add_window(int64_t opened_ns);
  void add_work(const Event& work);
  Thread* thread(uint32_t id);
  /// When tracing started again, if this is the first work launched since.
  OptionalInt take_window(const Event& work);
  void begin_gap(const Event& work);
  Calls calls_of(const Thread& thread) const;
  Total unseen_part() const;
  void blame_calls(const Thread& thread);
  void blame_the_rest();
  void add_own_cost(const Event& work);
  RangeId range_of(const Thread* thread) const;

  bool knows_calls_;
  bool by_cupti_;
  UnseenWork unseen_;
  /// The latest wait, which may still be under way, and the one before it.
  std::array<Event, 2> waits_{};
  std::unordered_map<uint32_t, Thread> threads_;
  std::deque<int64_t> windows_ns_;
  /// When code was last loaded as a library, and as a module.
  int64_t library_loaded_ns_ = Event::never;
  int64_t module_loaded_ns_ = Event::never;
  /// How much later the host is for being traced, and has not yet made the GPU wait for.
  int64_t owed_ns_ = 0;
  /// Of the work so far, that which ends last.
  std::optional<Event> last_;
  /// The one that is being filled in.
  Gap* gap_ = nullptr;
};

}  // namespace gpuprofile::tool
