// A lock that processes share by its name alone.
#pragma once

#include <string_view>

namespace gpuprofile {

/// It is an abstract socket's name, so it leaves no file, works between users, and ends with its
/// process. It reaches as far as the network namespace. Nothing listens on the socket, and a forked
/// child does not keep it. A process may hold 256 at a time.
class MachineLock {
 public:
  /// Never waits. Where sockets are forbidden, it goes ahead with no lock.
  explicit MachineLock(std::string_view name);
  ~MachineLock();
  MachineLock(const MachineLock&) = delete;
  MachineLock& operator=(const MachineLock&) = delete;

  /// Another has the name.
  bool was_refused() const;

 private:
  /// Or minus the error.
  int socket_;
};

}  // namespace gpuprofile
