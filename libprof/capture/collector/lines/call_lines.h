// `call` lines: what the host was doing in the driver, and the launches that failed.
#pragma once

#include "capture/collector/lines/launch_lines.h"
#include "capture/collector/lines/mappings.h"
#include "capture/collector/lines/recorder.h"
#include "capture/program/host_event.h"

namespace gpuprofile::capture {

/// Used by the collector alone.
class CallLines {
 public:
  /// Failed launches beyond this many are only counted, and so are failed allocations.
  static constexpr int64_t max_failures = 1000;

  CallLines(const TraceSettings& settings, Log& log, LaunchLines& lines, const Recorder& recorder,
            const cupti::Driver* driver, Notify notify)
      : settings_(settings),
        log_(log),
        lines_(lines),
        recorder_(recorder),
        driver_(driver),
        notify_(std::move(notify)) {}

  /// `launches` counts those so far, by any thread.
  void add(const Origin& call, int result, const CallLeft::Details* details, int64_t launches);
  /// The program has started or stopped tracing. Unlike notes, there may be any number of these.
  void add_window(const Origin& moment, bool opens);
  void add_polls(const Origin& run, int64_t count);
  void add_graph_memory(Origin call, const cupti::GraphMemoryChanged& change);
  /// Logs the call as a wait, if this kind of copy makes it block.
  void add_copy(const Launch& copy);
  void close();

 private:
  bool is_wanted() const { return settings_.calls && recorder_.is_detailed(); }
  Call line(const Origin& call, CallType kind) const;
  /// With the call's stack.
  void write(Call written, const Origin& call);
  /// False if the call gets no line, or has had its lines.
  bool follow_mappings(const Origin& call, int result, const cupti::Allocation& allocation);
  void add_memory(Call& line, const Origin& call, const cupti::Allocation& allocation);
  void add_failed_launch(Call& line, const Origin& call, const cupti::LaunchRequest& launch);

  const TraceSettings& settings_;
  Log& log_;
  LaunchLines& lines_;
  const Recorder& recorder_;
  const cupti::Driver* driver_;
  Notify notify_;
  int64_t launches_at_last_wait_ = 0;
  Mappings mappings_;
  int64_t failed_launches_ = 0;
  int64_t failed_allocations_ = 0;
};

}  // namespace gpuprofile::capture
