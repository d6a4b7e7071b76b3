// Collecting metrics for the kernels of one context.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "cupti/counters/claim.h"
#include "cupti/counters/schedule.h"
#include "cupti/entry_point.h"
#include "cupti/events.h"
#include "cupti/library.h"

struct CUpti_RangeProfiler_Object;

namespace gpuprofile::cupti {

class KernelTracing;

/// How long the counters are left to another process that holds them.
inline constexpr Duration retry_when_busy = std::chrono::seconds(10);

/// "GH100". Starts CUPTI's counter libraries. Throws Failure.
std::string chip_name(const Library& library, int device);

/// Whether the profiler itself runs a kernel of this name, under the id of a counted launch.
bool is_profilers_kernel(std::string_view name);

/// From 13.2 on, a process that has traced cannot count, even with tracing off again: its counts
/// are 0, or stopping the profiler fails.
bool counting_excludes_tracing(const Library& library);

/// Whether copies and memsets between `start` and `stop` can make ranges, as if they were kernels.
bool counts_copies(const Library& library, bool replay);

/// Between `start` and `stop` every kernel of the context makes one range, whichever thread
/// launches it, and its launch returns only when it has ended. Both calls wait for all the
/// context's work, and either invalidates a stream capture. A graph that is launched between them
/// does not run. For one thread at a time. Throws Failure.
class RangeProfiler {
 public:
  struct Options {
    size_t max_ranges = 0;
    /// With it, CUPTI saves memory and reruns a kernel for each pass, and a counted kernel has no
    /// activity record. Without it, each `start` begins the next pass, in which the same kernels
    /// must come again.
    bool replay = false;
  };

  RangeProfiler(const Library& library, Context context, int device, const Schedule& schedule,
                const Options& options);
  ~RangeProfiler();
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;

  /// Unless counting excludes it, tracing must be on, and stay on until `stop`.
  void start();
  void stop();
  /// After the last pass: the schedule's metrics for each range of the first. Those past
  /// `max_ranges` are dropped silently.
  std::vector<std::vector<double>> take();

 private:
  void configure(size_t max_ranges);
  void clear_data();
  void disable();

  CountersClaim claim_;
  void* library_;
  const Schedule& schedule_;
  bool replay_;
  /// Before 13.0, kernels make ranges only inside one that was pushed, which itself makes none.
  bool needs_outer_range_;
  /// Null where counting excludes tracing.
  std::unique_ptr<KernelTracing> tracing_;
  CUpti_RangeProfiler_Object* object_ = nullptr;
  std::vector<uint8_t> data_;
};

}  // namespace gpuprofile::cupti
