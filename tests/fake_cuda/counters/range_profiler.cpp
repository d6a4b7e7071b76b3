// CUPTI's range profiler with automatic ranges, and its habits: a counted launch blocks until the
// context is idle, reading waits for it too and ruins a capture, and surplus ranges vanish.
#include <cupti_range_profiler.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>

#include "fake_cuda/counters/ranges.h"
#include "fake_cuda/cupti/hooks.h"

using namespace fake_cuda;

struct CUpti_RangeProfiler_Object {
  CUcontext context = nullptr;
  uint8_t* image = nullptr;
  size_t max_ranges = 0;
  size_t passes = 0;
  bool replay = false;

  // Guarded by `mutex`.
  bool running = false;
  int pushed_ranges = 0;
  /// Without replay, each stop ends a pass.
  size_t passes_decoded = 0;
  std::vector<Range> undecoded;
};

namespace {

using Profiler = CUpti_RangeProfiler_Object;

constexpr int64_t wait_kernel_ns = 80'000;
constexpr unsigned warp_size = 32;

std::mutex mutex;

std::map<CUcontext, Profiler>& profilers() {
  static auto* const all = new std::map<CUcontext, Profiler>;
  return *all;
}

Range measure(const Work& work, const Profiler& profiler) {
  // From 13.2 on, every count is 0 in a process that has traced.
  if (cupti_version() >= cupti_13_2 && has_traced()) return {};
  Range range{.duration_ns = static_cast<double>(work.duration_ns),
              .patched = !work.traced_serially && !profiler.replay,
              .passes_missing = profiler.replay ? 0 : profiler.passes - 1,
              .several_passes = profiler.passes > 1};
  if (const auto* kernel = std::get_if<Kernel>(&work.what)) {
    const unsigned threads = kernel->block[0] * kernel->block[1] * kernel->block[2];
    const unsigned warps = (threads + warp_size - 1) / warp_size;
    range.blocks = static_cast<double>(kernel->grid[0]) * kernel->grid[1] * kernel->grid[2];
    range.warps = range.blocks * warps;
    range.threads = range.blocks * threads;
  }
  return range;
}

void on_work(const Work& work) {
  std::unique_lock lock(mutex);
  const auto found = profilers().find(work.context);
  if (found == profilers().end() || !found->second.running) return;
  Profiler& profiler = found->second;
  // Before 13.0, a kernel makes its range only inside one that the client has pushed.
  if (cupti_version() < cupti_13_0 && profiler.pushed_ranges == 0) return;
  const bool replay = profiler.replay;
  if (work.graph != 0) {
    std::fputs("a graph was launched while the profiler ran, which loses its nodes\n", stderr);
    std::abort();
  }
  const bool counts_copies = replay || cupti_version() <= cupti_12_6;
  if (!counts_copies && !std::holds_alternative<Kernel>(work.what)) return;
  // FAKE_CUDA_EXTRA_RANGES: kernels that ran without a launch call that a profiler could see.
  static const auto extra = static_cast<size_t>(setting("FAKE_CUDA_EXTRA_RANGES", 0));
  profiler.undecoded.insert(profiler.undecoded.end(), 1 + extra, measure(work, profiler));
  lock.unlock();

  wait_until_idle(work.context);
  if (!replay) add_kernel_record(work, "WaitNs", wait_kernel_ns);
}

CUptiResult drain(const Profiler& profiler) {
  CUcontext context = profiler.context;
  if (invalidate_captures([&](const CUstream_st& stream) { return stream.context == context; })) {
    return CUPTI_ERROR_UNKNOWN;
  }
  wait_until_idle(context);
  return context->error != CUDA_SUCCESS ? CUPTI_ERROR_UNKNOWN : CUPTI_SUCCESS;
}

CUptiResult set_running(Profiler& profiler, bool running) {
  const std::lock_guard lock(mutex);
  profiler.context->replaying = running && profiler.replay;
  const bool changed = std::exchange(profiler.running, running) != running;
  return changed ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_OPERATION;
}

/// A later pass adds to the ranges of the first, by their order alone.
void add_pass(const Profiler& profiler, std::span<const Range> ranges) {
  for (size_t i = 0; i < std::min(ranges.size(), range_count(profiler.image)); ++i) {
    Range range = range_at(profiler.image, i);
    if (range.threads == ranges[i].threads) --range.passes_missing;
    std::memcpy(profiler.image + range_offset(i), &range, sizeof range);
  }
}

}  // namespace

bool fake_cuda::has_range_profiler(CUcontext context) {
  const std::lock_guard lock(mutex);
  return profilers().contains(context);
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  set_work_hook(on_work);
  const std::lock_guard lock(mutex);
  const auto [entry, added] = profilers().try_emplace(params->ctx, Profiler{params->ctx});
  params->pRangeProfilerObject = &entry->second;
  return added ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_OPERATION;
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  CUcontext context = params->pRangeProfilerObject->context;
  const std::lock_guard lock(mutex);
  context->replaying = false;
  profilers().erase(context);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerGetCounterDataSize(
    CUpti_RangeProfiler_GetCounterDataSize_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  params->counterDataSize = range_offset(params->maxNumOfRanges);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  set_range_count(params->pCounterData, 0);
  return drain(*params->pRangeProfilerObject);
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  Profiler& profiler = *params->pRangeProfilerObject;
  profiler.image = params->pCounterDataImage;
  profiler.max_ranges = params->maxRangesPerPass;
  profiler.passes = passes_of({params->pConfig, params->configSize});
  profiler.replay = params->replayMode == CUPTI_KernelReplay;
  return params->range == CUPTI_AutoRange ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_SUPPORTED;
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  if (samples_instructions(params->pRangeProfilerObject->context))
    return CUPTI_ERROR_INVALID_PARAMETER;
  return set_running(*params->pRangeProfilerObject, true);
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  const CUptiResult stopped = set_running(*params->pRangeProfilerObject, false);
  return stopped == CUPTI_SUCCESS ? drain(*params->pRangeProfilerObject) : stopped;
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  const std::lock_guard lock(mutex);
  ++params->pRangeProfilerObject->pushed_ranges;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  const std::lock_guard lock(mutex);
  --params->pRangeProfilerObject->pushed_ranges;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  Profiler& profiler = *params->pRangeProfilerObject;
  if (const CUptiResult drained = drain(profiler)) return drained;
  const std::lock_guard lock(mutex);
  if (!profiler.replay && profiler.passes_decoded++ % profiler.passes != 0) {
    add_pass(profiler, std::exchange(profiler.undecoded, {}));
  }
  size_t count = range_count(profiler.image);
  for (const Range& range : std::exchange(profiler.undecoded, {})) {
    if (count == profiler.max_ranges) break;
    std::memcpy(profiler.image + range_offset(count++), &range, sizeof range);
  }
  set_range_count(profiler.image, count);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerGetCounterDataInfo(
    CUpti_RangeProfiler_GetCounterDataInfo_Params* params) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  params->numTotalRanges = range_count(params->pCounterDataImage);
  return CUPTI_SUCCESS;
}
