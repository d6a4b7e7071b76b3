// What the counters of all contexts have in common.
#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>

#include "base/mutex.h"
#include "capture/sources/counters/counting.h"
#include "capture/sources/counters/ledger.h"
#include "capture/sources/counters/refused_calls.h"
#include "capture/sources/pc_sampling/device_code.h"
#include "cupti/counters/range_profiler.h"
#include "metrics/plan.h"

namespace gpuprofile::capture {

/// Any thread may use it.
class SharedCounting {
 public:
  SharedCounting(SessionState& state, const cupti::Library& opened, bool with_source)
      : session(state), library(opened), samples(with_source) {}

  /// Decides whether a launch of a traced kernel is due, and for what.
  void see(Candidate& launch);
  Chooser& chooser_of(const Candidate& launch) {
    return launch.for_source ? source_chooser : chooser;
  }
  bool has_budget() const { return chooser.has_budget() || source_chooser.has_budget(); }
  /// Whatever holds the program up counts against both budgets.
  void charge(Duration held);

  /// Made, and put in the log, on the first call for each chip. Lasts for ever. Throws Failure.
  const metrics::Plan& plan_for(int device);
  /// Drops a note whose code has been told before.
  void tell_once(const Note& note);
  /// If the launch was due to be counted, logs why it is not.
  void refuse(const Candidate& launch, Uncounted why);
  /// For the launch of a graph whose nodes are not known.
  void refuse_graph(uint32_t call, const Note& why);
  /// On the collector thread: says what could not be said when the record's call was refused.
  void explain(const cupti::Activity& record);
  /// NVIDIA's libraries may register exit handlers at any stage of their start, and ours must run
  /// before them all.
  void libraries_reached(const std::string& stage);
  /// Where counting excludes tracing and is over, lets tracing begin, in time for a launch that is
  /// being made. The caller must not have any context's turn.
  void give_way_if_over();

  SessionState& session;
  const Settings& settings = session.settings;
  const cupti::Library& library;
  /// Whether counters are read, and whether instructions are sampled.
  const bool counts = !settings.counters.metrics.empty();
  const bool samples;
  std::function<void()> close_every_batch;
  Chooser chooser{settings.counters.kernels, counts ? settings.counters.launches : LaunchChoice(),
                  !settings.counters.replay};
  Chooser source_chooser{
      settings.counters.source.kernels.value_or(settings.counters.kernels),
      samples ? settings.counters.source.launches.value_or(settings.counters.launches)
              : LaunchChoice()};
  DeviceCode code{library, session.notifier()};
  /// It grows when the GPU's buffer overflows.
  std::atomic<int64_t> period_cycles = settings.counters.source.period_cycles;
  Ledger ledger;
  RefusedCalls refused_calls;
  /// Open stream captures. One in global mode forbids calls in every thread and context.
  std::atomic<int> captures = 0;
  std::atomic<bool> finished = false;
  /// With this CUPTI, nothing is traced for as long as anything may be counted.
  const bool excludes_tracing = counts && cupti::counting_excludes_tracing(library);
  /// Counting has failed in some context, or the log has no room for it.
  std::atomic<bool> hindered = false;

  /// Kernels that had no record, of graphs whose other nodes had.
  std::atomic<int64_t> lost_nodes = 0;

  bool is_tracing() const { return !excludes_tracing || has_given_way_; }
  /// Nothing more will be counted in any context.
  bool is_over() const { return finished || (excludes_tracing && hindered); }

  // For the cause, if nothing is counted.
  /// Values have been read, or the user has been told why none will be.
  std::atomic<bool> has_outcome = false;
  /// 0 until a launch has been offered to a spread.
  std::atomic<size_t> spread_passes = 0;
  std::atomic<bool> ran_beside_capture = false;

 private:
  bool is_new(const std::string& topic);

  std::atomic<bool> has_given_way_ = false;
  Mutex plans_mutex_;
  std::map<std::string, metrics::Plan> plans_ GUARDED_BY(plans_mutex_);
  Mutex told_mutex_;
  std::set<std::string> told_ GUARDED_BY(told_mutex_);
};

}  // namespace gpuprofile::capture
