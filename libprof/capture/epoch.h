// The moment that a log's times count from.
#pragma once

#include <string>

#include "base/clock.h"

namespace gpuprofile::capture {

struct Epoch {
  int64_t monotonic_ns = gpuprofile::monotonic_ns();
  int64_t unix_ns = Duration(std::chrono::system_clock::now().time_since_epoch()).count();

  /// The time since then, for a message: "12.345".
  std::string seconds_text() const {
    const int64_t ms = (gpuprofile::monotonic_ns() - monotonic_ns) / 1'000'000;
    return std::to_string(ms / 1000) + "." + std::to_string(1000 + ms % 1000).substr(1);
  }
};

}  // namespace gpuprofile::capture
