// What the counters of all contexts have in common.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "capture/counting/counting.h"
#include "capture/counting/ledger.h"
#include "capture/counting/refused_calls.h"
#include "metrics/plan.h"

namespace gpuprofile {

/// Any thread may use it.
class SharedCounting {
 public:
  SharedCounting(const Settings& chosen, cupti::Library opened, KnownKernels& known,
                 const Window& traced, Counting::Hooks given)
      : settings(chosen),
        library(std::move(opened)),
        kernels(known),
        window(traced),
        hooks(std::move(given)) {}

  /// Made, and put in the log, on the first call for each chip. Lasts for ever. Throws Failure.
  const metrics::Plan& plan_for(int device);
  /// Drops a note whose code has been told before.
  void tell_once(const Note& note);
  /// If the launch was due to be counted, logs why it is not.
  void refuse(const Candidate& launch, std::string_view why);
  /// For the launch of a graph whose nodes are not known.
  void refuse_graph(uint32_t call, const Note& why);
  /// On the collector thread: says what could not be said when the record's call was refused.
  void explain(const cupti::Activity& record);
  /// NVIDIA's libraries may register exit handlers at any stage of their start, and ours must run
  /// before them all.
  void libraries_reached(const std::string& stage);

  const Settings& settings;
  const cupti::Library library;
  KnownKernels& kernels;
  const Window& window;
  const Counting::Hooks hooks;
  Chooser chooser{settings.counters};
  Ledger ledger;
  RefusedCalls refused_calls;
  /// Open stream captures. One in global mode forbids calls in every thread and context.
  std::atomic<int> captures = 0;
  std::atomic<bool> finished = false;

  // For the cause, if nothing is counted.
  /// Values have been read, or the user has been told why none will be.
  std::atomic<bool> has_outcome = false;
  /// 0 until a launch has been offered to a spread.
  std::atomic<size_t> spread_passes = 0;
  std::atomic<bool> ran_beside_capture = false;

 private:
  bool is_new(const std::string& topic);

  std::mutex plans_mutex_;
  std::map<std::string, metrics::Plan> plans_;
  std::mutex told_mutex_;
  std::set<std::string> told_;
};

}  // namespace gpuprofile
