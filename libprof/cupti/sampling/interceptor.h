// Hearing the program's calls to the driver without CUPTI, by standing in for the driver's
// functions.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "cupti/tracer.h"

namespace gpuprofile::cupti {

/// Every parameter of the driver's functions is an integer or a pointer. So one signature, with
/// more of them than any function that we stand in for, can pass each call on.
using Word = uint64_t;
using AnyFunction = int(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

/// What a program is given when it looks up that function of the driver's: `real` itself, unless
/// launch sampling needs to hear its calls.
void* stand_in_for(std::string_view name, void* real);

/// A kernel's launch, in less room than a LaunchRequest.
struct KernelLaunch {
  Function function = nullptr;
  Stream stream = nullptr;
  Context context = nullptr;
  int64_t blocks = 0;
  std::array<uint32_t, 3> block{};
  uint32_t smem_dynamic = 0;
};

struct Hearing {
  Listener* listener = nullptr;
  /// While it is false, launches of kernels and copies are only passed on.
  const std::atomic<bool>* wants_work = nullptr;
  /// A short way round the listener, for a kernel's launch. If `enter` is true, the listener is not
  /// told of the call unless it fails or `leave` is false, and then only as it leaves.
  bool (*enter)(const KernelLaunch&) noexcept = nullptr;
  bool (*leave)() noexcept = nullptr;
  /// What the listener's own `enter` would have returned.
  uint64_t entered = 0;
};

/// Until then, each call is only passed on.
void intercept_for(const Hearing& hearing);
void stop_intercepting();

}  // namespace gpuprofile::cupti
