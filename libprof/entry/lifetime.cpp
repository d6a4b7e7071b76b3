#include "entry/lifetime.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "base/mutex.h"
#include "capture/messages.h"
#include "capture/session.h"
#include "cupti/messages.h"
#include "cupti/nvtx.h"
#include "cupti/sampling/interceptor.h"
#include "cupti/search.h"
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
  std::atomic<Session*> session;
  /// CUDA has started, here or in the process that this one was forked from.
  std::atomic<bool> decided;
  std::atomic<pid_t> owner;
  std::atomic<bool> watching_forks;
  std::atomic<bool> cupti_taken;
};
constinit State state;

/// The child has none of our threads, and any lock may be held. So it drops the parent's state
/// without touching it.
void after_fork_in_child() {
  state.before_cuda = nullptr;
  state.session = nullptr;
  cupti::Tracer::ignore_callbacks();
  cupti::stop_intercepting();
  cupti::reset_nvtx_after_fork();
  forget_sigterm();
}

BeforeCuda& before_cuda() {
  if (!state.watching_forks.exchange(true)) pthread_atfork(nullptr, nullptr, after_fork_in_child);
  BeforeCuda* known = state.before_cuda;
  if (known != nullptr) return *known;
  auto fresh = std::make_unique<BeforeCuda>();
  return state.before_cuda.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

/// Goes to the session, or is kept for it while CUDA has not started.
void annotate(const cupti::Annotation& annotation) {
  try {
    if (!state.decided) {
      BeforeCuda& early = before_cuda();
      const Lock lock(early.mutex);
      if (!state.decided)
        return early.ranges.add(syscall(SYS_gettid), monotonic_ns(), annotation, 0);
    }
    if (Session* session = state.session) session->listener().annotate(annotation);
  } catch (const std::exception& error) {
    if (Session* session = state.session)
      session->listener().notify(messages::internal_error({error.what()}));
  }
}

bool may_profile() { return !state.decided || state.session != nullptr; }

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
Session* own_session() {
  Session* session = state.session;
  return session != nullptr && getpid() == state.owner ? session : nullptr;
}

void register_exit_handler() {
  (void)std::atexit(end_profiling);
  (void)std::at_quick_exit(end_profiling);
}

void start_session(bool preloaded) {
  if (preloaded) begin_redirecting(true);
  const bool intercepts = preloaded && calls_are_intercepted();
  BeforeCuda& early = before_cuda();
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
  Session* session = own_session();
  if (session == nullptr) return;
  session->end();
  // The status must be that of the signal, which came first.
  while (session->ending().terminated.raised()) pause();
}

bool may_want_cupti() {
  if (!state.decided) return profiling_is_on();
  const Session* session = own_session();
  return session != nullptr && !session->intercepts();
}

bool cupti_is_ours() {
  const Session* session = own_session();
  return session != nullptr && session->holds_cupti();
}

void yield_cupti() {
  state.cupti_taken = true;
  if (Session* session = own_session()) session->yield();
}

void resume_cupti() {
  state.cupti_taken = false;
  if (Session* session = own_session()) session->resume();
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
