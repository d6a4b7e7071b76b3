// Profiling in one process: makes the parts, and starts and ends them.
#pragma once

#include "capture/program/listener.h"
#include "capture/session_state.h"
#include "capture/sources/sources.h"

namespace gpuprofile::capture {

/// One that is made when CUDA starts is never destroyed, since callbacks come until the process is
/// gone. Only an Attachment knows when one of its own is no longer used.
class Session {
 public:
  Session(Epoch epoch, Loading loading, Environment environment = current_environment());

  /// Starts tracing, or else says why not, and starts the collector.
  void start(RangeTracker open_ranges);
  /// Has the collector close the log, and waits for that up to a deadline. A signal handler may
  /// call it.
  void end();

  /// In place of `start`, at any time. Throws Failure, and has then started nothing.
  void attach();
  /// In place of `end`, in a process that lives on.
  void detach();
  /// Takes note of a context that may be older than the session.
  void adopt(cupti::Context context);

  /// Leaves CUPTI to another profiler in the process, and takes it back a moment after `resume`.
  void yield();
  bool holds_cupti() const { return state_.holder.is_ours(); }
  void resume() { state_.holder.give_back(monotonic_ns()); }

  /// Once it has started: whether it hears the program's calls through our stand-ins.
  bool intercepts() const { return state_.sampler != nullptr && state_.tracer == nullptr; }

  const Settings& settings() const { return state_.settings; }
  std::string cupti_path() const { return state_.library ? state_.library->path : ""; }
  ProgramListener& listener() { return listener_; }
  EndHandshake& ending() { return state_.ending; }

 private:
  void start_listening();
  void subscribe();
  void start_collector(const std::set<std::string>& threads_before, RangeTracker open_ranges);
  void collect(RangeTracker open_ranges);
  /// Counting waits for the GPU first, and then the trace does.
  Duration longest_gpu_wait() const {
    return state_.settings.log.exit_wait * (sources_.counting != nullptr ? 2 : 1);
  }

  SessionState state_;
  Sources sources_;
  ProgramListener listener_{state_, sources_};
};

}  // namespace gpuprofile::capture
