// How the other parts of the fake CUPTI, such as the counters, see and add to what the GPU does.
#pragma once

#include <cupti.h>

#include <functional>

#include "fake_cuda/driver/controls.h"
#include "fake_cuda/driver/gpu.h"

namespace fake_cuda {

/// What cuptiGetVersion says for these releases.
constexpr int cupti_12_6 = 24;
constexpr int cupti_13_0 = 130000;
constexpr int cupti_13_2 = 130200;

inline int cupti_version() {
  return static_cast<int>(setting("FAKE_CUDA_CUPTI_VERSION", CUPTI_API_VERSION));
}

/// Runs on the launching thread, between the launch's two callbacks and with no lock held, once
/// the work has its record and has joined its stream. A graph's nodes come one by one, and captured
/// launches do not come at all.
using WorkHook = void (*)(const Work& work);
void set_work_hook(WorkHook hook);

/// Adds the record of a kernel of CUPTI's own, with the stream and correlation id of `beside`, to
/// the calling thread's buffer. With no duration, the record has no times.
void add_kernel_record(const Work& beside, const char* name, int64_t duration_ns);

/// Whether any kind of record has ever been on.
bool has_traced();

/// A function of the toolkit's libcupti. Only those that need no GPU will work.
void* real_cupti_symbol(const char* name);

}  // namespace fake_cuda

#define REAL_CUPTI(function) \
  reinterpret_cast<decltype(&(function))>(::fake_cuda::real_cupti_symbol(#function))
