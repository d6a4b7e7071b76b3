// Hardware counters for each launch, and PC sampling, which chooses and isolates launches alike.
#pragma once

#include <functional>
#include <memory>

#include "capture/launch.h"
#include "capture/sources/sources.h"

namespace gpuprofile::capture {

/// A failure is reported once and switches counting off.
class Counting final : public Source {
 public:
  Counting(SessionState& session, const cupti::Library& library, bool with_source);
  ~Counting() override;

  void context_ending(cupti::Context context) override;
  void poll(const SourceOutput& out) override;
  /// The end of a batch switches tracing on, so every batch must end before tracing stops.
  bool pause(Duration patience) override;
  /// Reads what is pending. From then on `release` hands back everything.
  void stop(Duration patience) override;
  /// Warns if nothing was counted, and no other warning has given the cause.
  void finish() override;

  // On the program's threads. The calls that these make to the driver are not reported back.

  /// Sees every call that we listen to. `wanted` says whether its work is being traced, and
  /// `kernel` is null unless it launches one. True if the call's kernels must go to `hold`.
  bool enter(const cupti::Call& call, const KnownKernel* kernel, bool wanted);
  /// Follows a graph launch's `enter` that returned true. It may run the graph's nodes, so the
  /// call must have been noted by now.
  void enter_graph(const cupti::Call& call);
  void leave(const cupti::Call& call);
  void code_loaded(std::string_view cubin);

  // On the collector thread.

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

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpuprofile::capture
