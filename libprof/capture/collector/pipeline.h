// The path from the journals and CUPTI's records to the log's lines.
#pragma once

#include "capture/collector/estimates/estimator.h"
#include "capture/collector/join/joiner.h"
#include "capture/collector/lines/call_lines.h"
#include "capture/collector/lines/recorder.h"
#include "capture/collector/stalls/stall_watch.h"
#include "capture/session_state.h"
#include "capture/sources/pc_sampling/source_lines.h"
#include "capture/sources/sources.h"
#include "capture/stacks/call_stacks.h"
#include "capture/stacks/thread_dump.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// Used by the collector, which decides when it runs.
class Pipeline {
 public:
  Pipeline(SessionState& session, const Sources& sources, Log& log, RangeTracker open_ranges);

  /// Deals with all that has been posted and journalled.
  void drain();
  /// The same after a forced flush. Returns the launches that it left without times.
  std::vector<Launch> drain_forced();
  SourceOutput source_output() { return {log_, lines.stacks, recorder.is_full(), monotonic_ns()}; }
  /// After a flush. No work is still to come that started before `settled_ns`.
  void settle(int64_t settled_ns);
  /// Writes what was being kept for later.
  void close();

  /// Whether CUPTI has ever reported a kernel.
  bool saw_kernel() const { return saw_kernel_; }
  /// Whether CUPTI is recording kernels inside conditional nodes, whose number must be watched.
  bool counts_conditional() const { return !exhausted_ && joiner.may_have_conditional_work(); }
  int64_t lost() const;
  /// The driver's error, if the devices could not be listed.
  int cuda_error() const { return cuda_error_; }

  LaunchLines lines;
  Recorder recorder;
  RangeTracker ranges;
  CallStacks stacks{lines.stacks};
  Joiner joiner;
  StallWatch stalls;
  /// Only under launch sampling, where it takes the launches in the joiner's place.
  std::optional<Estimator> estimator;

 private:
  Joiner::Output joiner_output();
  void count_unrecorded(const Origin& call);
  void count_missing(const Request& request);
  SharedStack write_stack(const StackTaken& taken, std::span<const uintptr_t> addresses);
  void observed(const cupti::Fact& fact, const Origin& when);
  void count_conditional(const cupti::Activity& kernel);
  void look_for_older_loop(const Launch& launch);
  void list_devices();
  void poll_sources();
  void write_posted(const Record& record);
  void route(Launch&& launch);
  void record(const Launch& launch, const Counts& counts);

  SessionState& session_;
  const Sources& sources_;
  Log& log_;
  SourceLines source_lines_{log_, lines};
  CallLines calls_;
  ThreadDump thread_dump_;
  /// How many `unfinished` lines there were at the last dump.
  int64_t unfinished_dumped_ = 0;
  std::vector<Device> devices_;
  bool devices_listed_ = false;
  int cuda_error_ = 0;
  /// Set during `drain_forced`.
  std::optional<std::vector<Launch>> untimed_;
  bool saw_kernel_ = false;
  bool saw_device_launches_ = false;
  bool saw_older_loop_ = false;
  /// A launch has been counted in the place of tracing.
  bool counted_ = false;
  /// CUPTI has been stopped, as it has no room for more kernels inside conditional nodes.
  bool exhausted_ = false;
  int64_t dropped_ = 0;
  /// Launches that had no record, the dropped ones among them.
  int64_t missing_ = 0;
};

}  // namespace gpuprofile::capture
