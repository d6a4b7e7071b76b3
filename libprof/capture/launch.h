// Work on the GPU, joined with the call that launched it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cupti/events.h"
#include "record/records.h"

namespace gpuprofile::capture {

/// The ranges that were open at one moment, outermost first. Immutable, and shared by all that
/// was launched then.
struct OpenRanges {
  std::vector<std::shared_ptr<const std::string>> owners;
  std::vector<std::string_view> names;
};

struct CollectiveCalls;
struct KnownKernel;
struct Stack;

/// What a call asked of the driver. Each of the last three is null where it does not apply.
struct Request {
  const cupti::DriverFunction* function = nullptr;
  cupti::Stream stream = nullptr;
  const KnownKernel* kernel = nullptr;
  /// The executable graph's, or the kernel's function's.
  const void* handle = nullptr;
};

/// The host's side of a launch. Times are on the monotonic clock.
struct Origin : Request {
  int64_t thread = 0;
  int64_t enter_ns = 0;
  /// 0 while the call has not returned.
  int64_t leave_ns = 0;
  std::shared_ptr<const OpenRanges> ranges;
  std::shared_ptr<const Stack> stack;
  bool counted = false;
  /// False if CUPTI has no record of it that is wanted.
  bool recorded = true;
  /// Whether a record of this call has been handed over before.
  bool matched = false;
  /// A launch that has to yield a record: a kernel's, or that of a graph which has yielded before.
  bool owed = false;
  /// Null unless NCCL launched it.
  std::shared_ptr<const CollectiveCalls> collectives;
  /// For a graph: how often it had been launched before.
  OptionalInt replay;
};

inline Extent widen(const std::array<int32_t, 3>& extent) {
  return {extent[0], extent[1], extent[2]};
}

struct Launch {
  cupti::Activity activity;
  /// Empty if we did not see the call.
  std::optional<Origin> origin;
};

/// What counting adds to a kernel's line. See Kernel.
struct Counts {
  CounterValues counters;
  CounterValues weights;
  bool disturbed = false;
  Uncounted uncounted{};
  /// Null unless its instructions were sampled.
  const std::vector<PcSamples>* sampled = nullptr;
};

}  // namespace gpuprofile::capture
