// What the program's threads, the collector and the sources have in common.
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "capture/collector/mailbox.h"
#include "capture/control/cupti_holder.h"
#include "capture/control/handshakes.h"
#include "capture/control/window.h"
#include "capture/epoch.h"
#include "capture/program/contexts.h"
#include "capture/program/journal.h"
#include "capture/program/known_kernels.h"
#include "capture/program/launch_gate.h"
#include "capture/sampling/sampler.h"
#include "capture/stacks/stack_taker.h"
#include "cupti/driver.h"
#include "cupti/tracer.h"
#include "settings/settings.h"

namespace gpuprofile::capture {

/// What depends on the way that the library was loaded.
struct Loading {
  /// Called each time that NVIDIA's libraries may have registered an exit handler of their own,
  /// which would otherwise run before ours.
  void (*register_exit_handler)() = nullptr;
  /// Called before CUPTI is taken back from another profiler.
  void (*set_other_profiler_aside)() = nullptr;
  /// Has the calls of newly loaded libraries come to us. Returns a number that rises if one of them
  /// may have changed a graph before that.
  int (*hear_new_libraries)() = nullptr;
  /// The program calls the driver through our stand-ins.
  bool intercepts = false;
  /// Another profiler in the process has used CUPTI already.
  bool cupti_taken = false;

  // Only for a session that is attached to a running program.
  bool cupti_was_lent = false;
  /// What CUPTI calls in the session's place.
  cupti::Listener* relay = nullptr;
};

/// What a process's sessions hand on to one another.
struct Lasting {
  Journals journals;
  /// By context: the kernels that have run inside conditional nodes. The collector's own.
  std::map<uint32_t, int64_t> conditional_kernels;
  std::atomic<bool> is_out_of_conditional_room = false;

  /// Never destroyed.
  static Lasting& of_process() {
    static auto* const only = new Lasting;
    return *only;
  }
};

/// Any thread may use each member, for as long as the session lasts.
struct SessionState {
  const Epoch epoch;
  const Loading loading;
  const Environment environment;
  const Settings settings = load_settings(environment, install_prefix());
  Lasting& lasting = Lasting::of_process();

  // Fixed before the collector starts. Each is empty if it could not be had.
  std::unique_ptr<const cupti::Driver> driver;
  std::optional<cupti::Library> library;
  cupti::Tracer* tracer = nullptr;
  /// Only under launch sampling, which needs a tracer only if it cannot intercept calls.
  Sampler* sampler = nullptr;
  std::set<std::string> cupti_threads;

  Window window{settings.trace, [this](const cupti::Recording& recording) {
                  if (is_tracing()) tracer->record(recording);
                }};
  KnownKernels kernels{settings.trace.kernels};
  Contexts contexts;
  Journals& journals = lasting.journals;
  Mailbox mailbox;
  StackTaker stacks{settings.trace.stack_every != 0, notifier()};
  LaunchGate gate;
  CuptiHolder holder;
  FaultHandshake fault;
  EndHandshake ending;

  bool has_started() const { return tracer != nullptr || sampler != nullptr; }
  bool is_tracing() const { return tracer != nullptr && sampler == nullptr; }
  /// Whether a call that is made now belongs in the log.
  bool is_logging() const { return window.is_open() && !ending.journals_closed.raised(); }

  Notify notifier() {
    return [this](Note note) { mailbox.post(std::move(note)); };
  }
  /// Only at exit. Work that faulted never ends, and a program that did not synchronise has not
  /// been told.
  void look_for_fault() {
    // Asking would invalidate a stream capture.
    if (ending.process_lives_on) return;
    for (const auto& [context, device] : contexts.devices()) {
      if (const int code = driver->fault_in(context)) fault.code = code;
    }
  }
  /// How long the collector waits for work that is queued on the GPU, before it lets go of CUPTI.
  Duration gpu_wait() const {
    const Duration most =
        ending.terminated.raised() ? std::chrono::milliseconds(100) : Duration::max();
    return std::min(settings.log.exit_wait, most);
  }
};

}  // namespace gpuprofile::capture
