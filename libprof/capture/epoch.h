// The moment that a log's times count from.
#pragma once

#include <string>

#include "base/clock.h"
#include "record/message.h"

namespace gpuprofile::capture {

struct Epoch {
  int64_t monotonic_ns = gpuprofile::monotonic_ns();
  int64_t unix_ns = Duration(std::chrono::system_clock::now().time_since_epoch()).count();

  /// A note that tracing starts or stops. The message takes the time, as "12.345", and a cause.
  Note note_at(int64_t time_ns, const Message& message, std::string_view cause = {}) const {
    const int64_t ms = (time_ns - monotonic_ns) / 1'000'000;
    const std::string seconds =
        std::to_string(ms / 1000) + "." + std::to_string(1000 + ms % 1000).substr(1);
    Note note = message({seconds, cause});
    note.time_ns = time_ns - monotonic_ns;
    return note;
  }
};

}  // namespace gpuprofile::capture
