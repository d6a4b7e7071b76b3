// Profiling that a running program starts and stops by itself, as `gpuprofile.profile()` does.
#pragma once

#include <atomic>
#include <memory>

#include "capture/session.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {

/// Each profile is a Session with its own settings and log, which is freed when it has ended. CUPTI
/// and NVTX may call at any time, so they reach it only through this object, which counts the
/// threads inside it. One for each process, and never destroyed.
class Attachment final : public cupti::Listener {
 public:
  /// Starts CUDA if the program has not, and then tracing. `variables` lie over the process's own.
  /// Throws Failure, and then leaves CUPTI alone.
  void attach(Environment variables, Loading loading);
  /// Waits for the work that was launched, closes the log and lets go of CUPTI.
  void detach();

  /// Runs `action` on the session, if one is listening. It takes no lock.
  void visit(const auto& action) { visit(listening_, action); }

  uint64_t enter(const cupti::Call& call) override;
  void leave(const cupti::Call& call, uint64_t from_enter) override;
  void context_created(cupti::Context context, std::optional<Context> line) override;
  void context_ending(cupti::Context context) override;
  void observed(const cupti::Fact& fact) override;
  void code_loaded(std::string_view cubin) override;
  void finished(std::vector<cupti::Activity> activities, size_t lost) override;
  void notify(Note note) override;

 private:
  void visit(const std::atomic<Session*>& slot, const auto& action) {
    if (slot == nullptr) return;
    ++visitors_;
    const std::unique_ptr<std::atomic<int>, CountDown> inside(&visitors_);
    if (Session* session = slot) action(*session);
  }
  void begin(Environment variables, Loading loading);
  /// Shuts new visitors out, and frees the session once no thread uses it. False if one still does.
  bool free_session();

  /// Only the thread that has set this may use `session_` and `cupti_path_`.
  std::atomic<bool> is_attached_ = false;
  std::unique_ptr<Session> session_;
  /// A process cannot change to another CUPTI.
  std::string cupti_path_;

  /// The session, from when it is made and from when it has started.
  std::atomic<Session*> receiving_ = nullptr;
  std::atomic<Session*> listening_ = nullptr;
  /// Numbers the sessions, since one may get the address of the last.
  std::atomic<uint64_t> serial_ = 0;
  alignas(64) std::atomic<int> visitors_ = 0;
};

}  // namespace gpuprofile::capture
