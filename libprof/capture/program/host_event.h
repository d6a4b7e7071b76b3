// What a thread of the program notes in its journal.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "capture/launch.h"
#include "capture/sources/collectives/nccl_event.h"
#include "capture/stacks/stack_note.h"
#include "cupti/events.h"
#include "cupti/nvtx.h"
#include "cupti/sampling/stopwatch.h"

namespace gpuprofile::capture {

/// Its text may be a StackNote. So may that of `Polled`, `Launched` and a fact about a new node.
struct CallEntered {
  Request request;
  uint32_t correlation = 0;
  bool counted = false;
  /// False once CUPTI must record no more.
  bool recorded = true;
  /// It is not wanted, but CUPTI has yet to stop and will record it.
  bool discarded = false;
};

/// A launch outside any window, which CUPTI may record all the same.
struct CallIgnored {
  uint32_t correlation = 0;
  /// Null unless it launches a graph whose nodes are being recorded.
  const void* graph = nullptr;
};

/// The event's text holds the details of a call that allocates or frees, or of a failed launch.
struct CallLeft {
  struct Details {
    cupti::Allocation allocation;
    cupti::LaunchRequest launch;
  };

  uint32_t correlation = 0;
  int result = 0;
};

/// A run of polls has ended in success.
struct Polled {
  const cupti::DriverFunction* function = nullptr;
  int64_t start_ns = 0;
  int64_t count = 0;
};

/// For a kernel's `stack` line. The event's text is an array of return addresses.
struct StackTaken {
  const KnownKernel* kernel = nullptr;
  uint32_t correlation = 0;
  bool first = false;
};

/// A call to NVTX. The event's text is the name, and then the payload.
struct Annotated {
  cupti::Annotation::Kind kind{};
  cupti::RangeKey key;
  /// The window's, at that moment.
  uint32_t phase = 0;
  uint32_t name_bytes = 0;
};

/// A call of the program's has opened or closed the window.
struct WindowChanged {
  bool opens = false;
};

struct Launcher;
struct Place;

/// Under launch sampling, a launch that has returned. The event has the time at which it began.
struct Launched {
  /// Null if it failed.
  Launcher* launcher = nullptr;
  const Place* place = nullptr;
  /// A name for its stream: the handle, the context's for the legacy default stream, and an odd
  /// number for a thread's own.
  const void* stream = nullptr;
  /// Its blocks or bytes.
  int64_t size = 0;
  cupti::Stopwatch::Bracket* bracket = nullptr;
};

/// Under launch sampling, a call that tells how streams wait, or how far they have come.
struct StreamCall {
  enum class Kind : uint8_t {
    creates,
    /// A stream that takes turns with the legacy default stream.
    creates_blocking,
    records,
    joins,
    /// For the event, or else the stream, or else the context.
    wait_begins,
    wait_ends,
    wait_fails,
    ends_context,
  };

  Kind kind{};
  cupti::Context context = nullptr;
  const void* stream = nullptr;
  const void* event = nullptr;
  /// When a wait ends: the last time that it found the work unfinished.
  int64_t pending_ns = 0;
};

/// Stored as it is, with its text behind it.
struct HostEvent {
  using What =
      std::variant<CallEntered, CallLeft, CallIgnored, Polled, StackTaken, Annotated, WindowChanged,
                   cupti::Fact, Launched, StreamCall, StackDefined, OperatorEnded, NcclEvent>;

  int64_t time_ns = 0;
  What what;
  size_t text_bytes = 0;

  std::string_view text() const { return {reinterpret_cast<const char*>(this + 1), text_bytes}; }
  template <class T>
  std::span<const T> text_as() const {
    return {reinterpret_cast<const T*>(this + 1), text_bytes / sizeof(T)};
  }
};

static_assert(sizeof(HostEvent) <= 64, "a launch should touch as few cache lines as it can");

template <class T>
std::string_view as_text(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// Empty if it notes no stack.
inline std::string_view as_text(const StackNote& note) {
  return note.is_empty() ? std::string_view() : as_text(std::span(&note, 1));
}

}  // namespace gpuprofile::capture
