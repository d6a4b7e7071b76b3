// When and where an event is drawn: little enough to sort millions.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <tuple>

#include "model/origins.h"
#include "model/processes.h"

namespace gpuprofile::tool::chrome {

enum class TrackKind : uint8_t { thread, host_samples, stream, migrations, counters };

struct Track {
  ProcessId process{};
  TrackKind kind = TrackKind::thread;
  /// For all that are not on the host.
  int64_t device = 0;
  /// Of the thread or the stream.
  int64_t number = 0;

  bool is_on_host() const { return kind == TrackKind::thread || kind == TrackKind::host_samples; }
  auto operator<=>(const Track&) const = default;
};

struct Slice {
  /// The length of what lasts until its process ends.
  static constexpr int64_t unended = std::numeric_limits<int64_t>::max();

  Track track;
  int64_t start_ns = 0;
  int64_t length_ns = 0;
  /// Shared by a launch and its work, for an arrow between them. 0 for no arrow.
  uint64_t arrow = 0;
  /// For a graph's launch, which each of its nodes tells of again: its id.
  OptionalInt shared_launch;
  /// Its stack is looked up once all are defined.
  OriginId origin = Origins::none;
  /// Where its label waits on disk.
  size_t label_offset = 0;
  size_t label_bytes = 0;

  /// A slice comes before those that it holds.
  bool operator<(const Slice& other) const {
    return std::tie(track, start_ns, other.length_ns, shared_launch) <
           std::tie(other.track, other.start_ns, length_ns, other.shared_launch);
  }
};

}  // namespace gpuprofile::tool::chrome
