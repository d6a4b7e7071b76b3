#include "running/program.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/text.h"
#include "cli/output.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

constexpr int status_not_runnable = 126;
constexpr int status_not_found = 127;
constexpr int status_signalled = 128;

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

void discard_pending(const sigset_t& signals) {
  constexpr timespec now = {};
  while (sigtimedwait(&signals, nullptr, &now) > 0) {
  }
}

/// While one lives, the signals that matter wait to be taken by `next`.
class HeldSignals {
 public:
  // Where SIGCHLD is ignored, a child's status is thrown away.
  HeldSignals() : on_child_(std::signal(SIGCHLD, SIG_DFL)) {
    sigprocmask(SIG_BLOCK, &held_, &mask_);
  }
  ~HeldSignals() {
    discard_pending(held_);
    restore();
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  int next() const { return sigwaitinfo(&held_, nullptr); }

  void restore() const {
    static_cast<void>(std::signal(SIGCHLD, on_child_));
    sigprocmask(SIG_SETMASK, &mask_, nullptr);
  }

 private:
  sigset_t held_ = set_of({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2});
  sigset_t mask_{};
  sighandler_t on_child_;
};

/// A scheduler signals a job's processes one after another.
constexpr timespec patience = {.tv_sec = 0, .tv_nsec = 50'000'000};

[[noreturn]] void answer_questions(int socket) {
  // Whoever signals gpuprofile by name means this process's parent alone.
  prctl(PR_SET_NAME, "signal-witness");
  std::memset(program_invocation_name, ' ', std::strlen(program_invocation_name));

  for (int signal = 0; recv(socket, &signal, sizeof signal, 0) > 0;) {
    const sigset_t asked = set_of({signal});
    const bool got = sigtimedwait(&asked, nullptr, &patience) == signal;
    send(socket, &got, sizeof got, MSG_NOSIGNAL);
  }
  _exit(0);
}

/// Tells a signal for this process alone from one for its whole group.
/// Ctrl-C, `timeout` and batch schedulers signal a whole group, the program included, so passing
/// their signal on would deliver it twice. A signal does not say whom else it was sent to. This is
/// an idle process in the group that can be asked whether it was sent one too.
class GroupWitness {
 public:
  /// The signals to be asked about must be blocked already.
  GroupWitness() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    pid_ = fork();
    close(ends[pid_ == 0 ? 0 : 1]);
    if (pid_ == 0) answer_questions(ends[1]);
    socket_ = ends[0];
  }

  ~GroupWitness() {
    close(socket_);
    if (pid_ > 0) waitpid(pid_, nullptr, 0);
  }

  GroupWitness(const GroupWitness&) = delete;
  GroupWitness& operator=(const GroupWitness&) = delete;

  /// False as well if the witness could not be started, or is gone.
  bool also_got(int signal) const {
    bool got = false;
    return send(socket_, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
           recv(socket_, &got, sizeof got, 0) > 0 && got;
  }

 private:
  pid_t pid_ = -1;
  int socket_ = -1;
};

struct Child {
  pid_t pid = -1;
  /// Why it could not become the program, or 0.
  int error = 0;
};

// posix_spawnp would refuse a script with no "#!" line, which a shell runs.
Child start(std::vector<std::string>& command, const HeldSignals& signals) {
  std::vector<char*> words(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();

  std::array<int, 2> pipe{};
  if (pipe2(pipe.data(), O_CLOEXEC) != 0) return {.error = errno};
  Child child{.pid = fork()};
  if (child.pid == 0) {
    signals.restore();
    execvp(words[0], words.data());
    const int error = errno;
    _exit(write(pipe[1], &error, sizeof error) > 0 ? 0 : status_not_runnable);
  }
  if (child.pid < 0) child.error = errno;
  close(pipe[1]);
  if (read(pipe[0], &child.error, sizeof child.error) > 0) waitpid(child.pid, nullptr, 0);
  close(pipe[0]);
  return child;
}

Ending wait_for(pid_t child, const HeldSignals& signals, const GroupWitness& witness) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const int signal = signals.next();
    if (signal < 0 || signal == SIGCHLD) continue;
    if (witness.also_got(signal) && getpgid(child) == getpgrp()) {
      // `timeout` signals both this process and its group.
      discard_pending(set_of({signal}));
    } else {
      kill(child, signal);
    }
  }
  if (WIFEXITED(status)) return {.status = WEXITSTATUS(status)};
  return {.status = status_signalled + WTERMSIG(status), .signal = WTERMSIG(status)};
}

}  // namespace

Ending run_program(std::vector<std::string> command) {
  const HeldSignals signals;
  const GroupWitness witness;
  const Child child = start(command, signals);
  if (child.error == 0) return wait_for(child.pid, signals, witness);

  const std::string& name = command.front();
  const bool is_here = name.find('/') == std::string::npos && access(name.c_str(), X_OK) == 0;
  tell(formatted("cannot run {}: {}.{}", name, error_text(child.error),
                 is_here ? formatted(" Did you mean ./{}?", name) : ""));
  return {.started = false,
          .status = child.error == ENOENT ? status_not_found : status_not_runnable};
}

int end_likewise(const Ending& ending) {
  if (ending.signal != 0) {
    // A core of this process would replace the program's.
    prctl(PR_SET_DUMPABLE, 0);
    static_cast<void>(std::signal(ending.signal, SIG_DFL));
    const sigset_t signal = set_of({ending.signal});
    sigprocmask(SIG_UNBLOCK, &signal, nullptr);
    static_cast<void>(raise(ending.signal));
  }
  return ending.status;
}

}  // namespace gpuprofile::tool
