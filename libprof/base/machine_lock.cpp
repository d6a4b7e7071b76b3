#include "base/machine_lock.h"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>

namespace gpuprofile {
namespace {

/// The sockets of the locks that are held, each plus one, so that a free place is 0.
constinit std::array<std::atomic<int>, 256> held_sockets{};

/// False if `old_socket` is not among them.
bool replace_held_socket(int old_socket, int new_socket) {
  return std::ranges::any_of(held_sockets, [&](std::atomic<int>& place) {
    int expected = old_socket + 1;
    return place.compare_exchange_strong(expected, new_socket + 1);
  });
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

MachineLock::MachineLock(std::string_view name) : socket_(socket_named(name)) {
  [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, close_held_sockets);
  if (socket_ >= 0) replace_held_socket(-1, socket_);
}

bool MachineLock::was_refused() const { return socket_ == -EADDRINUSE; }

MachineLock::~MachineLock() {
  // A forked child has closed it already.
  if (socket_ >= 0 && replace_held_socket(socket_, -1)) close(socket_);
}

}  // namespace gpuprofile
