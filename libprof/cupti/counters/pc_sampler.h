// Sampling the program counters of one context's warps.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "cupti/counters/claim.h"
#include "cupti/events.h"
#include "cupti/library.h"

namespace gpuprofile::cupti {

/// How often warps were found at one instruction, in one state.
struct PcSample {
  /// As `checksum_of` gives it.
  uint64_t cubin = 0;
  /// These last as long as the sampler. The function's name is mangled.
  std::string_view function;
  std::string_view reason;
  uint64_t offset = 0;
  int64_t count = 0;
};

struct PcSamplesTaken {
  std::vector<PcSample> samples;
  /// How many more CUPTI took for no code of the program's.
  uint64_t unattributed = 0;
};

/// Empty if this CUPTI cannot tell.
std::optional<uint64_t> checksum_of(const Library& library, std::string_view cubin);

/// While it exists, kernels are traced serially, and so run one at a time: CUPTI refuses to go back
/// to concurrent tracing until sampling is disabled. Making and ending one takes 0.2 s in all. It
/// cannot exist beside a RangeProfiler. For one thread at a time. Throws Failure.
///
/// CUPTI learns where a kernel's code is at its first launch without concurrent tracing, and only
/// if a sampler exists then. Otherwise that kernel's samples are unattributed for good.
class PcSampler {
 public:
  PcSampler(const Library& library, Context context, int device, int64_t period_cycles);
  ~PcSampler();
  PcSampler(const PcSampler&) = delete;
  PcSampler& operator=(const PcSampler&) = delete;

  void start();
  /// Waits for all the context's work. Empty if the hardware's buffer overflowed, after which this
  /// sampler is of no more use.
  std::optional<PcSamplesTaken> stop();

 private:
  struct State;
  CountersClaim claim_;
  std::unique_ptr<State> state_;
  bool has_started_ = false;
};

}  // namespace gpuprofile::cupti
