// Which work gets a record, and the functions that choose.
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "fake_cuda/counters/ranges.h"
#include "fake_cuda/cupti/activity.h"
#include "fake_cuda/cupti/conditional.h"
#include "fake_cuda/cupti/hooks.h"
#include "fake_cuda/cupti/records.h"
#include "fake_cuda/driver/tracing.h"

using namespace fake_cuda;
using namespace std::chrono_literals;

namespace {

std::array<std::atomic<bool>, CUPTI_ACTIVITY_KIND_COUNT> enabled{};
std::atomic<bool> ever_enabled = false;
std::atomic<bool> a_graph_has_run = false;
std::atomic<bool> migrations_configured = false;
std::atomic<int> stops = 0;
thread_local int stops_before_call = 0;

bool goes_unrecorded(const Work& work) {
  static const auto skip_every = static_cast<uint32_t>(setting("FAKE_CUDA_SKIPPED_CALLS", 0));
  if (skip_every != 0 && work.correlation % skip_every == 0) return true;
  static std::atomic<int64_t> records_left =
      static_cast<int64_t>(setting("FAKE_CUDA_RECORDS", 1e18));
  thread_local bool spoilt = false;
  spoilt |= stops != stops_before_call;
  return spoilt || --records_left < 0;
}

CUptiResult set_enabled(CUpti_ActivityKind kind, bool on) {
  if (kind >= CUPTI_ACTIVITY_KIND_COUNT) return CUPTI_ERROR_INVALID_KIND;
  if (kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER && !migrations_configured)
    return CUPTI_ERROR_NOT_READY;
  fix_clock();
  attach_to_driver();
  enabled.at(kind) = on;
  if (on) ever_enabled = true;
  return CUPTI_SUCCESS;
}

/// Work that ends now, in the same place as `beside`.
std::shared_ptr<const Work> finished_work(const Task& task, const Work& beside) {
  const auto work = std::make_shared<Work>();
  work->what = task.what;
  work->context = beside.context;
  work->stream = beside.stream;
  work->correlation = beside.correlation;
  work->graph = beside.graph;
  work->node = beside.node;
  work->traced_serially = beside.traced_serially;
  if (task.duration_ns > 0) {
    work->end_ns = now_ns();
    work->start_ns = work->end_ns - task.duration_ns;
  }
  work->state = Work::State::finished;
  return work;
}

void record_migrations(const Work& kernel) {
  for (const bool as_faults : {true, false}) {
    add_record(
        finished_work({Migration{kernel.managed_bytes, as_faults}, kernel.duration_ns}, kernel));
  }
}

/// A graph keeps its nodes' times in one place until CUPTI reads them.
void skip_node(const std::shared_ptr<const Work>& work) {
  if (!std::holds_alternative<WholeGraph>(work->what)) overwrite_times(work);
}

}  // namespace

bool fake_cuda::has_traced() { return ever_enabled; }

void fake_cuda::begin_call() { stops_before_call = stops; }

void fake_cuda::record(const std::shared_ptr<const Work>& work) {
  const CUpti_ActivityKind kind = record_kind(*work);
  if (!enabled[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL] || !work->context->traced_concurrently)
    note_untraced(*work);
  if (goes_unrecorded(*work)) return;
  if (kind == CUPTI_ACTIVITY_KIND_KERNEL && work->replayed) {
    std::fputs("a replayed kernel was traced serially, which crashes CUPTI\n", stderr);
    std::abort();
  }
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && !work->context->traced_concurrently) return;
  if (work->managed_bytes > 0 && enabled[CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER])
    record_migrations(*work);
  if (work->graph != 0) {
    a_graph_has_run = true;
    if (enabled[CUPTI_ACTIVITY_KIND_GRAPH_TRACE] && kind != CUPTI_ACTIVITY_KIND_GRAPH_TRACE) return;
    if (!enabled.at(kind)) return skip_node(work);
  }
  if (enabled.at(kind)) work->is_conditional() ? watch_conditional(work) : add_record(work);
}

void fake_cuda::add_kernel_record(const Work& beside, const char* name, int64_t duration_ns) {
  record(finished_work({Kernel{make_name(name), {1, 1, 1}, {1, 1, 1}}, duration_ns}, beside));
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  if (kind == CUPTI_ACTIVITY_KIND_GRAPH_TRACE && a_graph_has_run && !enabled.at(kind)) {
    std::fputs("whole graphs were asked for after a graph had run, which crashes CUPTI\n", stderr);
    std::abort();
  }
  const CUptiResult result = set_enabled(kind, true);
  std::this_thread::sleep_for(1ms * setting("FAKE_CUDA_ENABLE_MS", 0));
  return result;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    std::this_thread::sleep_for(1ms * setting("FAKE_CUDA_DISABLE_MS", 0));
    ++stops;
  }
  return set_enabled(kind, false);
}

// Only the two kinds of kernel record are switched for each context.
CUptiResult cuptiActivityEnableContext(CUcontext context, CUpti_ActivityKind kind) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  if (kind == CUPTI_ACTIVITY_KIND_KERNEL && enabled[CUPTI_ACTIVITY_KIND_GRAPH_TRACE])
    return CUPTI_ERROR_NOT_COMPATIBLE;
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && samples_instructions(context))
    return CUPTI_ERROR_NOT_COMPATIBLE;
  if (kind == CUPTI_ACTIVITY_KIND_KERNEL) context->traced_serially = true;
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) context->traced_concurrently = true;
  return set_enabled(kind, true);
}

CUptiResult cuptiActivityDisableContext(CUcontext context, CUpti_ActivityKind kind) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  if (kind == CUPTI_ACTIVITY_KIND_KERNEL) context->traced_serially = false;
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) context->traced_concurrently = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(
    CUpti_ActivityUnifiedMemoryCounterConfig* /*config*/, uint32_t /*count*/) {
  FAKE_CUDA_MAY_FAIL(CUptiResult);
  if (!initialized()) return CUPTI_ERROR_NOT_INITIALIZED;
  migrations_configured = true;
  return CUPTI_SUCCESS;
}
