#include "entry/lifetime.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "base/mutex.h"
#include "capture/attachment.h"
#include "capture/messages.h"
#include "capture/session.h"
#include "cupti/messages.h"
#include "cupti/nvtx.h"
#include "cupti/sampling/interceptor.h"
#include "cupti/search.h"
#include "entry/export.h"
#include "entry/lookups.h"
#include "entry/nccl_plugin.h"
#include "entry/other_profilers.h"
#include "entry/other_tools.h"
#include "entry/redirects.h"
#include "entry/sigterm.h"
#include "sink/log.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {
namespace {

/// Ranges may open before CUDA starts, which is when we learn whether to profile. Until then there
/// is no collector, so the program's threads keep track of them under this lock.
struct BeforeCuda {
  Epoch epoch;
  Mutex mutex;
  RangeTracker ranges GUARDED_BY(mutex);
};

/// Nothing here is ever destroyed: other threads run on while the process exits.
struct State {
  std::atomic<BeforeCuda*> before_cuda;
  /// Of a process that is profiled from CUDA's start to its end. Any other may use `attachment`.
  std::atomic<Session*> session;
  std::atomic<Attachment*> attachment;
  std::atomic<bool> has_attached;
  /// CUDA has started, here or in the process that this one was forked from.
  std::atomic<bool> decided;
  std::atomic<pid_t> owner;
  std::atomic<bool> watching_forks;
  std::atomic<bool> cupti_taken;
  std::atomic<bool> cupti_was_lent;
};
constinit State state;

/// The child has none of our threads, and any lock may be held. So it drops the parent's state
/// without touching it.
void after_fork_in_child() {
  state.before_cuda = nullptr;
  state.session = nullptr;
  state.attachment = nullptr;
  state.has_attached = false;
  cupti::Tracer::ignore_callbacks();
  cupti::stop_intercepting();
  cupti::reset_nvtx_after_fork();
  forget_sigterm();
}

/// One of the things that a forked child drops.
template <class Part>
Part& made_once(std::atomic<Part*>& slot) {
  if (!state.watching_forks.exchange(true)) pthread_atfork(nullptr, nullptr, after_fork_in_child);
  Part* known = slot;
  if (known != nullptr) return *known;
  auto fresh = std::make_unique<Part>();
  return slot.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

/// Runs `action` on the session, if there is one.
void with_session(const auto& action) {
  if (Session* session = state.session) return action(*session);
  if (Attachment* attachment = state.attachment) attachment->visit(action);
}

bool may_profile() { return !state.decided || state.session != nullptr || state.has_attached; }

/// On a thread of ours, since a closed stderr would raise SIGPIPE in the program's.
void say_on_own_thread(const Note& note) {
  const auto said = std::make_shared<Wakeup>();
  start_quiet_thread("gpuprofile", [said, text = note.text] {
    say(text);
    said->raise();
  });
  said->wait(std::chrono::seconds(1));
}

/// A vfork child shares our memory, and no fork handler has run in it.
void with_own_session(const auto& action) {
  if (state.owner != 0 && getpid() == state.owner) with_session(action);
}

void register_exit_handler() {
  (void)std::atexit(end_profiling);
  (void)std::at_quick_exit(end_profiling);
}

void start_session(bool preloaded) {
  if (preloaded) begin_redirecting(true);
  const bool intercepts = preloaded && calls_are_intercepted();
  BeforeCuda& early = made_once(state.before_cuda);
  Lock lock(early.mutex);
  if (state.decided) return;
  remember_stderr();
  auto* session =
      new Session(early.epoch, {register_exit_handler, set_other_profiler_aside,
                                libraries_that_change_graphs, intercepts, state.cupti_taken});
  state.owner = getpid();
  state.session = session;
  state.decided = true;
  RangeTracker open_ranges = std::move(early.ranges);
  lock.unlock();
  session->start(std::move(open_ranges));
  if (!session->intercepts()) stop_standing_in();
  if (!preloaded) begin_redirecting(false);
  watch_sigterm(*session);
  offer_nccl_plugin();
}

}  // namespace

void start_profiling(bool preloaded) {
  try {
    if (profiling_is_on()) start_session(preloaded);
  } catch (const std::exception& error) {
    state.session = nullptr;
    cupti::Tracer::ignore_callbacks();
    cupti::stop_intercepting();
    const SignalsBlocked blocked;
    say(messages::internal_error({error.what()}).text);
  }
  state.decided = true;
}

void attach(Environment variables) {
  if (is_profiling() || (profiling_is_on() && names_us(getenv("CUDA_INJECTION64_PATH"))))
    throw Failure(messages::already_profiled());
  if (state.owner != 0 && getpid() != state.owner) throw Failure(messages::forked_after_cuda());
  remember_stderr();
  made_once(state.attachment)
      .attach(std::move(variables), {.register_exit_handler = register_exit_handler,
                                     .set_other_profiler_aside = set_other_profiler_aside,
                                     .hear_new_libraries = libraries_that_change_graphs,
                                     .cupti_taken = state.cupti_taken,
                                     .cupti_was_lent = state.cupti_was_lent});
  state.owner = getpid();
  state.decided = true;
  state.has_attached = true;
  // From now on we know what other profilers do, so one that is idle is no obstacle.
  begin_redirecting(/*preloaded=*/is_ours(dlsym(RTLD_DEFAULT, "_Exit")));
}

void detach() {
  if (Attachment* attachment = state.attachment) attachment->detach();
}

void annotate(const cupti::Annotation& annotation) {
  try {
    if (!state.decided) {
      BeforeCuda& early = made_once(state.before_cuda);
      const Lock lock(early.mutex);
      if (!state.decided)
        return early.ranges.add(syscall(SYS_gettid), monotonic_ns(), annotation, 0);
    }
    with_session([&](Session& session) { session.listener().annotate(annotation); });
  } catch (const std::exception& error) {
    with_session([&](Session& session) {
      session.listener().notify(messages::internal_error({error.what()}));
    });
  }
}

bool serve_ranges(void* get_export_table) {
  return may_profile() && cupti::serve_nvtx(get_export_table, annotate);
}

bool serve_payloads(void* module) {
  return may_profile() && cupti::serve_nvtx_extension(module, annotate);
}

bool is_profiling() { return state.session != nullptr; }

void hear_nccl(const NcclEvent& event) {
  Session* session = state.session;
  try {
    if (session != nullptr) session->listener().hear(event);
  } catch (const std::exception& error) {
    session->listener().notify(messages::internal_error({error.what()}));
  }
}

void end_profiling() {
  with_own_session([](Session& session) {
    session.end();
    // The status must be that of the signal, which came first.
    while (session.ending().terminated.raised()) pause();
  });
}

bool may_want_cupti() {
  if (!state.decided) return profiling_is_on();
  bool wants = state.has_attached;
  with_own_session([&](const Session& session) { wants = !session.intercepts(); });
  return wants;
}

bool cupti_is_ours() {
  bool holds = false;
  with_own_session([&](const Session& session) { holds = session.holds_cupti(); });
  return holds;
}

void yield_cupti() {
  state.cupti_taken = true;
  state.cupti_was_lent = true;
  with_own_session([](Session& session) { session.yield(); });
}

void resume_cupti() {
  state.cupti_taken = false;
  with_own_session([](Session& session) { session.resume(); });
}

void explain_missing_log() {
  if (state.decided) return;
  const char* injected = is_under_ncu() ? "ncu" : getenv("CUDA_INJECTION64_PATH");
  // The switch is looked at last, since its code would cost every process two more page faults.
  if (injected == nullptr || names_us(injected) || users_switch() != true) return;
  try {
    const auto is_driver = [](const std::string& file) {
      return file.find("/libcuda.so") != std::string::npos;
    };
    if (std::ranges::any_of(cupti::loaded_files(), is_driver))
      say_on_own_thread(messages::not_injected({injected}));
  } catch (
      const std::exception&) {  // NOLINT(bugprone-empty-catch): there is no other way to say it.
  }
}

}  // namespace gpuprofile::capture
