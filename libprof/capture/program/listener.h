// All that runs on the program's threads, when CUPTI or NVTX calls us.
#pragma once

#include <optional>

#include "capture/collector/join/range_tracker.h"
#include "capture/program/call_notes.h"
#include "capture/program/range_trigger.h"
#include "capture/session_state.h"
#include "capture/sources/sources.h"

namespace gpuprofile::capture {

class ProgramListener final : public cupti::Listener {
 public:
  /// From `enter` to `leave`, with flags in its lowest bits. A call that was under way when we
  /// subscribed brings any other number.
  static constexpr uint64_t entered = 0x6770'7570'726F'6600;

  ProgramListener(SessionState& session, const Sources& sources)
      : session_(session), sources_(sources) {
    if (!session.settings.trace.range.empty())
      trigger_.emplace(session.settings.trace.range, session.window);
  }

  /// Takes the ranges that were opened before CUDA started.
  void catch_up(const RangeTracker& ranges) {
    ranges.for_each_open([&](auto... range) {
      if (trigger_) trigger_->opened(range...);
    });
  }
  void annotate(const cupti::Annotation& annotation);
  void hear(const NcclEvent& event) {
    if (!session_.ending.journals_closed.raised())
      session_.journals.mine().add(monotonic_ns(), event);
  }

  uint64_t enter(const cupti::Call& call) override;
  void leave(const cupti::Call& call, uint64_t from_enter) override;
  void context_created(cupti::Context context, std::optional<Context> line) override;
  void context_ending(cupti::Context context) override;
  void code_loaded(std::string_view cubin) override;
  void observed(const cupti::Fact& fact) override;
  void finished(std::vector<cupti::Activity> activities, size_t lost) override {
    session_.mailbox.post(std::move(activities), lost);
  }
  void notify(Note note) override { session_.mailbox.post(std::move(note)); }

 private:
  void note_failure(const cupti::Call& call);
  void follow_context(const cupti::Call& call) const;
  void report_fault(int code);
  /// Has the records of a launch outside any window thrown away. False if it leaves none.
  bool ignore(const cupti::Call& call);
  /// Runs `change`, and logs it if that opens or closes the window.
  void change_window(const auto& change);

  SessionState& session_;
  const Sources& sources_;
  std::optional<RangeTrigger> trigger_;
  const DeviceOf device_of_ = [this](cupti::Context context) {
    return session_.sampler != nullptr ? session_.sampler->device_of(context)
                                       : session_.tracer->device_of(context);
  };
};

}  // namespace gpuprofile::capture
