#include "base/machine_lock.h"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <thread>

namespace gpuprofile {
namespace {

/// The sockets of the locks that are held, each plus one, so that a free place is 0.
constinit std::array<std::atomic<int>, 64> held_sockets{};

void replace_held_socket(int old_socket, int new_socket) {
  for (std::atomic<int>& place : held_sockets) {
    if (int expected = old_socket + 1; place.compare_exchange_strong(expected, new_socket + 1))
      return;
  }
}

void close_held_sockets() {
  for (std::atomic<int>& place : held_sockets) {
    if (const int held = place.exchange(0); held != 0) close(held - 1);
  }
}

/// Minus the error, if it fails.
int socket_named(std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  const int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (made < 0) return -errno;
  if (bind(made, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return made;
  const int error = errno;
  close(made);
  return -error;
}

}  // namespace

MachineLock::MachineLock(std::string_view name, Duration patience) {
  [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, close_held_sockets);
  const int64_t deadline_ns = monotonic_ns() + patience.count();
  while ((socket_ = socket_named(name)) == -EADDRINUSE && monotonic_ns() < deadline_ns)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  timed_out_ = socket_ == -EADDRINUSE;
  if (socket_ >= 0) replace_held_socket(-1, socket_);
}

MachineLock::~MachineLock() {
  if (socket_ < 0) return;
  replace_held_socket(socket_, -1);
  close(socket_);
}

}  // namespace gpuprofile
