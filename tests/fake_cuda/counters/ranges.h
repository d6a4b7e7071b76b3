// What the simulated counters keep in a counter data image.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "fake_cuda/driver/work.h"

namespace fake_cuda {

/// A kernel, or a sample by time.
struct Range {
  double blocks = 0;
  double warps = 0;
  double threads = 0;
  double duration_ns = 0;
  /// Concurrent tracing had added its own code to the kernel.
  bool patched = false;
  /// Those that the metrics need, and that did not run or ran another kernel.
  size_t passes_missing = 0;
  bool several_passes = false;

  /// Only a sample has these.
  int64_t start_ns = 0;
  double dram_read_bytes = 0;
  double dram_write_bytes = 0;
};

/// That many ranges follow it.
struct ImageHeader {
  size_t count = 0;
};

constexpr size_t range_offset(size_t index) { return sizeof(ImageHeader) + index * sizeof(Range); }

inline size_t range_count(const uint8_t* image) {
  ImageHeader header;
  std::memcpy(&header, image, sizeof header);
  return header.count;
}

inline void set_range_count(uint8_t* image, size_t count) {
  const ImageHeader header{count};
  std::memcpy(image, &header, sizeof header);
}

inline Range range_at(const uint8_t* image, size_t index) {
  Range range;
  std::memcpy(&range, image + range_offset(index), sizeof range);
  return range;
}

/// Neither can start while the other is enabled.
bool has_range_profiler(CUcontext context);
bool samples_instructions(CUcontext context);

/// Work runs without concurrent tracing. A kernel that first does so while PC sampling is disabled
/// never gets samples of its own.
void note_untraced(const Work& work);

/// By the real catalogue.
size_t passes_of(std::span<const uint8_t> config);

}  // namespace fake_cuda
