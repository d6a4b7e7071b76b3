// Profiling in one process: makes the parts, and starts and ends them.
#pragma once

#include "capture/program/listener.h"
#include "capture/session_state.h"
#include "capture/sources/sources.h"

namespace gpuprofile::capture {

/// Made when CUDA starts and never destroyed, since callbacks come until the process is gone.
class Session {
 public:
  Session(Epoch epoch, Loading loading);
  ~Session() = delete;

  /// Starts tracing, or else says why not, and starts the collector.
  void start(RangeTracker open_ranges);
  /// Has the collector close the log, and waits for that up to a deadline. A signal handler may
  /// call it.
  void end();

  /// Leaves CUPTI to another profiler in the process, and takes it back a moment after `resume`.
  void yield();
  bool holds_cupti() const { return state_.holder.is_ours(); }
  void resume() { state_.holder.give_back(monotonic_ns()); }

  /// Once it has started: whether it hears the program's calls through our stand-ins.
  bool intercepts() const { return state_.sampler != nullptr && state_.tracer == nullptr; }

  ProgramListener& listener() { return listener_; }
  EndHandshake& ending() { return state_.ending; }

 private:
  void start_listening();
  void subscribe();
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
