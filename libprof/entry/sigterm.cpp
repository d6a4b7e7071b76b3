#include "entry/sigterm.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "capture/session.h"
#include "cupti/own_calls.h"
#include "entry/export.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {
namespace {

using Action = struct sigaction;

constinit std::atomic<Session*> watched;
constinit std::atomic<pid_t> watched_pid;

/// The C library's functions that we interpose. Strict C compiles `signal` to the last.
enum Function : uint8_t { for_sigaction, for_signal, for_sysv_signal };
constexpr std::array function_names{"sigaction", "signal", "__sysv_signal"};

/// All are looked up at the first call of any, which cannot be in a signal handler.
void* next(Function function) {
  static constinit std::array<std::atomic<void*>, function_names.size()> found{};
  for (size_t i = 0; found.back() == nullptr && i < found.size(); ++i)
    found.at(i) = dlsym(RTLD_NEXT, function_names.at(i));
  return found.at(function);
}

int set_real_action(int signal, const Action* action, Action* before) {
  return reinterpret_cast<decltype(&sigaction)>(next(for_sigaction))(signal, action, before);
}

void set_real_default() {
  const Action by_default{};
  set_real_action(SIGTERM, &by_default, nullptr);
}

sighandler_t current_handler() {
  Action now{};
  set_real_action(SIGTERM, nullptr, &now);
  return now.sa_handler;
}

void take_default_action() {
  set_real_default();
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, SIGTERM);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  (void)raise(SIGTERM);
}

/// A vfork child shares our memory, and no fork handler has run in it.
Session* watched_here() { return getpid() == watched_pid ? watched.load() : nullptr; }

/// Stops this thread, as the signal would have, unless it may hold a lock that the collector needs.
/// It then runs on to the end of a call to the driver, where the session stops it.
void on_sigterm(int /*signal*/) {
  // A program that has replaced our handler may still call it from its own.
  if (current_handler() != on_sigterm) return;
  Session* session = watched_here();
  if (session == nullptr) return take_default_action();
  const int program_errno = errno;
  session->ending().terminated.raise();
  // If the collector gets nowhere, this thread was interrupted inside malloc or the like.
  if (cupti::OwnCalls::program_call() == nullptr &&
      session->ending().journals_closed.wait(std::chrono::milliseconds(500))) {
    while (true) pause();
  }
  errno = program_errno;
}

bool is_ours_to_take(int signal, sighandler_t wanted) {
  return signal == SIGTERM && wanted == SIG_DFL && watched_here() != nullptr;
}

// These two make our handler look like the default action. Programs act on what they find: they
// leave another's handler in place, or call it where they would have died.

int set_action(int signal, const Action* action, Action* before) {
  Action ours{};
  ours.sa_handler = on_sigterm;
  ours.sa_flags = SA_RESTART | SA_ONSTACK;
  if (action != nullptr && is_ours_to_take(signal, action->sa_handler)) action = &ours;
  const int result = set_real_action(signal, action, before);
  if (result == 0 && before != nullptr && before->sa_handler == on_sigterm) *before = {};
  return result;
}

template <Function function>
sighandler_t set_handler(int signal, sighandler_t handler) {
  Action before{};
  if (is_ours_to_take(signal, handler)) {
    const Action by_default{};
    set_action(signal, &by_default, &before);
  } else {
    before.sa_handler = reinterpret_cast<decltype(&::signal)>(next(function))(signal, handler);
  }
  return before.sa_handler == on_sigterm ? SIG_DFL : before.sa_handler;
}

}  // namespace

/// Only the imports that resolve to the C library itself. Those that resolve to us, as a
/// preloaded library, need no patch, and a sanitizer's interceptors must not be bypassed.
void* signal_stand_in(std::string_view name) {
  const auto* listed = std::ranges::find(function_names, name);
  if (listed == function_names.end()) return nullptr;
  const auto function = static_cast<Function>(listed - function_names.begin());
  const std::array ours{reinterpret_cast<void*>(set_action),
                        reinterpret_cast<void*>(&set_handler<for_signal>),
                        reinterpret_cast<void*>(&set_handler<for_sysv_signal>)};
  return dlsym(RTLD_DEFAULT, *listed) == next(function) ? ours.at(function) : nullptr;
}

void watch_sigterm(Session& session) {
  // The kernel gives the first process of a container no default action.
  if (getpid() == 1) return;
  // On a thread of its own, so that the process ends whatever else is stuck.
  start_quiet_thread("gpuprofile-term", [&session] {
    while (!session.ending().terminated.wait(std::chrono::hours(24))) {
    }
    session.end();
    take_default_action();
  });
  watched_pid = getpid();
  watched = &session;
  if (current_handler() == SIG_DFL) set_handler<for_signal>(SIGTERM, SIG_DFL);
}

void forget_sigterm() {
  if (watched.exchange(nullptr) != nullptr && current_handler() == on_sigterm) set_real_default();
}

}  // namespace gpuprofile::capture

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-identifier-naming,bugprone-reserved-identifier):
// glibc chose these names.

GPUPROFILE_EXPORT int sigaction(int signal, const struct sigaction* action,
                                struct sigaction* before) noexcept {
  return gpuprofile::capture::set_action(signal, action, before);
}

GPUPROFILE_EXPORT sighandler_t signal(int signal, sighandler_t handler) noexcept {
  return gpuprofile::capture::set_handler<gpuprofile::capture::for_signal>(signal, handler);
}

GPUPROFILE_EXPORT sighandler_t __sysv_signal(int signal, sighandler_t handler) noexcept {
  return gpuprofile::capture::set_handler<gpuprofile::capture::for_sysv_signal>(signal, handler);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-identifier-naming,bugprone-reserved-identifier)
