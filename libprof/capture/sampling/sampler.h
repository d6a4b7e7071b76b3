// Launch sampling on the program's threads: notes every launch, and puts a few in brackets.
#pragma once

#include <atomic>

#include "capture/sampling/places.h"
#include "capture/sampling/sampled_graphs.h"

namespace gpuprofile::capture {

struct SessionState;

/// One for each process, and never destroyed.
class Sampler {
 public:
  explicit Sampler(SessionState& session);

  void enter(const cupti::Call& call);
  void leave(const cupti::Call& call);
  /// For a kernel's launch that needs no more than a note. See cupti::Hearing.
  static bool enter_quickly(const cupti::KernelLaunch& launch) noexcept;
  static bool leave_quickly() noexcept;
  /// Just after `leave`: the kernel that the call launched, if any.
  static const KnownKernel* kernel_launched();
  OptionalInt device_of(cupti::Context context);

  // For the collector.
  /// Gives the program that much more time to lose.
  void allow(int64_t ns);
  /// Calls are about to go unheard, so nothing that we know of contexts and graphs will hold.
  void forget_all(bool may_be_gone);
  /// Before the driver shuts down.
  void stop_errands() { errands_.pause(); }
  /// When a poll last found that work had not ended, to within 10 ms.
  int64_t last_failed_poll_ns() const { return last_failed_poll_ns_; }
  /// Launches by functions whose parameters we cannot read.
  int64_t unreadable_launches() const { return unreadable_launches_; }

 private:
  void enter_launch(const cupti::Call& call);
  void enter_graph(const cupti::Call& call);
  void enter_transfer(const cupti::Call& call);
  /// With no `is_drawn`, it is drawn here.
  void begin_noting(const cupti::Call& call, const Launchers::Found& found, cupti::Stream stream,
                    int64_t size, std::optional<bool> is_drawn = {});
  void open_bracket(const cupti::Call& call, cupti::Stream stream);
  static void close_bracket();
  void leave_launch(const cupti::Call& call);
  void leave_other(const cupti::Call& call);
  void leave_poll(const cupti::Call& call);
  void begin_ending_contexts(const cupti::Call& call);
  void finish_ending_contexts(const cupti::Call& call);
  void end_place(const Place& place, bool is_gone);
  void forget(const Place& place, bool is_gone);
  bool is_captured(cupti::Stream stream) const;

  SessionState& session_;
  /// How many streams are being captured.
  std::atomic<int> captures_ = 0;
  Errands errands_;
  Places places_;
  Launchers launchers_;
  SampledGraphs graphs_;
  Allowance allowance_{std::chrono::milliseconds(100)};
  std::atomic<int64_t> last_failed_poll_ns_ = 0;
  std::atomic<int64_t> unreadable_launches_ = 0;
};

}  // namespace gpuprofile::capture
