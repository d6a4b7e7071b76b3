// The state of profiling in one process.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "capture/collector/join/range_tracker.h"
#include "capture/collector/mailbox.h"
#include "capture/control/window.h"
#include "capture/epoch.h"
#include "capture/program/journal.h"
#include "capture/program/known_kernels.h"
#include "capture/program/launch_gate.h"
#include "capture/program/new_graphs.h"
#include "capture/program/range_trigger.h"
#include "capture/sources/counters/counting.h"
#include "capture/sources/pm_sampling/pm_sampling.h"
#include "capture/wakeup.h"
#include "cupti/driver.h"
#include "cupti/tracer.h"
#include "settings/settings.h"

namespace gpuprofile::capture {

/// What the session needs from the way that the library was loaded.
struct Host {
  /// Called each time that NVIDIA's libraries may have registered an exit handler of their own,
  /// which would otherwise run before ours.
  void (*register_exit_handler)() = nullptr;
  bool preloaded = false;
  /// Another profiler in the process has used CUPTI already.
  bool cupti_taken = false;
};

/// Made when CUDA starts and never destroyed, since callbacks come until the process is gone. Its
/// methods are all that runs on the program's threads; the collector reads its members.
class Session final : public cupti::Listener {
 public:
  /// How long an exit waits for the log's file, after it has waited for the GPU.
  static constexpr Duration writer_wait = std::chrono::seconds(2);

  Session(Epoch start, Host loaded_by);
  ~Session() = delete;

  /// Starts tracing, or else says why not, and starts the collector.
  void start(RangeTracker open_ranges);
  /// Has the collector close the log, and waits for that up to a deadline. A signal handler may
  /// call it.
  void end();

  /// Leaves CUPTI to another profiler in the process, and takes it back a moment after `resume`.
  void yield();
  void resume();

  void annotate(const cupti::Annotation& annotation);

  uint64_t enter(const cupti::Call& call) override;
  void leave(const cupti::Call& call, uint64_t from_enter) override;
  void context_created(cupti::Context context, std::optional<Context> line) override;
  void context_ending(cupti::Context context) override;
  void observed(const cupti::Fact& fact) override;
  void finished(std::vector<cupti::Activity> activities, size_t lost) override {
    mailbox.post(std::move(activities), lost);
  }
  void notify(Note note) override { mailbox.post(std::move(note)); }

  Notify notifier() {
    return [this](Note note) { notify(std::move(note)); };
  }
  std::set<cupti::Context> contexts();
  bool counting_excludes_tracing() const { return counting && counting->excludes_tracing(); }
  /// How long the end waits for work that is queued on the GPU.
  Duration gpu_wait() const;

  // Fixed before the collector starts. Each of the last five is empty if it could not be had.
  const Epoch epoch;
  const Host host;
  const Environment environment = current_environment();
  const Settings settings = load_settings(environment, install_prefix());
  std::set<std::string> cupti_threads;
  std::unique_ptr<const cupti::Driver> driver;
  std::optional<cupti::Library> library;
  cupti::Tracer* tracer = nullptr;
  std::unique_ptr<Counting> counting;
  std::unique_ptr<Sampling> sampling;

  Window window;
  /// Only when the trace is sampled.
  std::optional<NewGraphs> new_graphs;
  KnownKernels kernels{settings.trace.kernels};
  Journals journals;
  Mailbox mailbox;
  LaunchGate gate;

  // What the program's threads ask of the collector, and its answers.
  /// The driver's code for the first GPU fault.
  std::atomic<int> fault = 0;
  Wakeup fault_logged;
  /// Until when CUPTI is another profiler's.
  std::atomic<int64_t> yield_until_ns = 0;
  Wakeup yielded;
  std::atomic<bool> ending = false;
  /// SIGTERM has come, and will end the process as soon as the log is closed.
  Wakeup terminated;
  /// The journals are no longer read.
  Wakeup closed;

 private:
  void start_tracing();
  void start_counters();
  void collect(RangeTracker open_ranges);
  void report_fault(int code);
  /// Has the records of a launch outside any window thrown away. False if it leaves none.
  bool ignore(const cupti::Call& call);
  /// Runs `change`, and logs it if that opens or closes the window.
  void change_window(const auto& change);
  Duration longest_gpu_wait() const { return settings.log.exit_wait * (counting ? 2 : 1); }

  std::optional<RangeTrigger> trigger_;
  std::mutex contexts_mutex_;
  /// With their devices.
  std::map<cupti::Context, OptionalInt> contexts_;
  Wakeup ended_;
};

}  // namespace gpuprofile::capture
