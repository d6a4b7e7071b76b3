#include "running/group_witness.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

namespace gpuprofile::tool {
namespace {

/// A scheduler signals a job's processes one after another.
constexpr timespec patience = {.tv_sec = 0, .tv_nsec = 50'000'000};

[[noreturn]] void answer_questions(int socket) {
  // Whoever signals gpuprofile by name means this process's parent alone.
  prctl(PR_SET_NAME, "signal-witness");
  std::memset(program_invocation_name, ' ', std::strlen(program_invocation_name));

  for (int signal = 0; recv(socket, &signal, sizeof signal, 0) > 0;) {
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, signal);
    const bool got = sigtimedwait(&asked, nullptr, &patience) == signal;
    send(socket, &got, sizeof got, MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace

GroupWitness::GroupWitness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  pid_ = fork();
  close(ends[pid_ == 0 ? 0 : 1]);
  if (pid_ == 0) answer_questions(ends[1]);
  socket_ = ends[0];
}

GroupWitness::~GroupWitness() {
  close(socket_);
  if (pid_ > 0) waitpid(pid_, nullptr, 0);
}

bool GroupWitness::also_got(int signal) const {
  bool got = false;
  return send(socket_, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
         recv(socket_, &got, sizeof got, 0) > 0 && got;
}

}  // namespace gpuprofile::tool
