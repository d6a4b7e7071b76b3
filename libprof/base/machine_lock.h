// A lock that processes share by its name alone.
#pragma once

#include <string_view>

#include "base/clock.h"

namespace gpuprofile {

/// It is an abstract socket's name, so it leaves no file, works between users, and ends with its
/// process. It reaches as far as the network namespace. Nothing listens on the socket, and a forked
/// child does not keep it.
class MachineLock {
 public:
  /// Waits for at most `patience`. Where sockets are forbidden, it goes ahead with no lock.
  MachineLock(std::string_view name, Duration patience);
  ~MachineLock();
  MachineLock(const MachineLock&) = delete;
  MachineLock& operator=(const MachineLock&) = delete;

  bool timed_out() const { return timed_out_; }

 private:
  int socket_ = -1;
  bool timed_out_ = false;
};

}  // namespace gpuprofile
