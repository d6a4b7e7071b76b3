// Hardware counters for each launch.
#pragma once

#include <functional>
#include <memory>

#include "capture/control/window.h"
#include "capture/launch.h"
#include "capture/program/known_kernels.h"
#include "cupti/events.h"
#include "cupti/library.h"
#include "record/message.h"
#include "settings/settings.h"

namespace gpuprofile::capture {

/// What counting adds to a kernel's line. See Kernel.
struct Counts {
  CounterValues counters;
  CounterValues weights;
  bool disturbed = false;
  std::string_view uncounted;
};

/// Exists only when counters are asked for. A failure is reported once and switches counting off.
class Counting {
 public:
  /// How long it leaves the counters to another process that holds them.
  static constexpr Duration retry_when_busy = std::chrono::seconds(10);

  struct Hooks {
    /// Takes notes and `counter` lines, from any thread.
    std::function<void(Record)> post;
    /// Takes the record of a kernel that tracing could not see, from any thread.
    std::function<void(const cupti::Activity&)> post_activity;
    std::function<OptionalInt(cupti::Context)> device_of;
    /// Called when NVIDIA's counter libraries have loaded, and when they start: an exit handler
    /// must be registered after that to run before they shut down.
    std::function<void()> libraries_loaded;
    /// Called once counting that excludes tracing is over.
    std::function<void()> allow_tracing;
  };

  /// Loads nothing yet: it runs inside the driver's start-up. What it refers to must last for ever.
  Counting(const Settings& settings, const cupti::Library& library, KnownKernels& kernels,
           const Window& window, Hooks hooks);
  ~Counting();

  /// If so, CUPTI must trace nothing before `allow_tracing`, and only counted launches have
  /// records.
  bool excludes_tracing() const;

  // On the program's threads. The calls that these make to the driver are not reported back.

  /// Sees every call that we listen to. `wanted` says whether its work is being traced, and
  /// `kernel` is null unless it launches one. True if the call's kernels must go to `hold`.
  bool enter(const cupti::Call& call, const KnownKernel* kernel, bool wanted);
  /// Follows a graph launch's `enter` that returned true. It may run the graph's nodes, so the
  /// call must have been noted by now.
  void enter_graph(const cupti::Call& call);
  void leave(const cupti::Call& call);
  void context_ending(cupti::Context context);

  // On the collector thread. Only `finish` may wait for the GPU.

  /// Sees each record first, and completes that of a node which was launched by itself. False
  /// if the record is of work that counting added.
  bool identify(cupti::Activity& activity);
  /// Kernels that had no record, of graphs whose other nodes had.
  int64_t lost_nodes() const;
  /// Sees each kernel's time, to know which are heavy.
  void weigh(const KnownKernel& kernel, int64_t gpu_ns);
  /// Keeps a kernel's record until its counters are known.
  void hold(Launch launch);
  /// Hands back the held launches that are ready, without those that counting itself added. Called
  /// many times a second. A launch is held for about the log's flush interval, or for up to 10 s
  /// while a later kernel of its batch runs. With `at_once`, those without counters go too.
  void release(bool at_once, const std::function<void(const Launch&, const Counts&)>& emit);
  /// The log has no room for more values: says so once, and lets later launches run freely.
  void stop_choosing();
  /// The end of a batch switches tracing on, so tracing may be switched off only when the window
  /// has closed and this has then returned true.
  bool close_batches();
  /// At exit: reads what is pending within `patience` and counts no more. From then on `release`
  /// hands back everything.
  void finish(Duration patience);
  /// At exit: warns if nothing was counted, and no other warning has given the cause.
  void explain_if_none_chosen();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpuprofile::capture
