// The driver's functions for contexts.
#include <functional>
#include <map>
#include <utility>

#include "fake_cuda/driver/devices.h"
#include "fake_cuda/driver/tracing.h"
#include "fake_cuda/driver/unlisted.h"

using namespace fake_cuda;

namespace {

/// Of a fixed size, since exit handlers call in after a thread's objects have been destroyed.
struct ContextStack {
  std::array<CUcontext, 32> contexts{};
  size_t depth = 0;

  CUcontext& top() { return contexts.at(depth); }
  void push(CUcontext context) { contexts.at(++depth) = context; }
  CUcontext pop() { return depth > 0 ? contexts.at(depth--) : std::exchange(top(), nullptr); }
};
thread_local ContextStack stack;

void announce(CUpti_CallbackId event, CUcontext context) {
  const CUpti_ResourceData data{.context = context};
  if (Tool* tool = attached_tool()) tool->callback(CUPTI_CB_DOMAIN_RESOURCE, event, &data);
}

void destroy(CUcontext context) {
  if (context->id == 0) return;
  announce(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, context);
  wait_until_idle(context);
  context->id = 0;
}

CUresult with_primary_context(CUdevice device, const std::function<void(CUcontext)>& action) {
  static std::recursive_mutex mutex;
  static auto* const primary = new std::map<CUdevice, CUctx_st>;
  if (!device_exists(device)) return CUDA_ERROR_INVALID_DEVICE;
  const std::lock_guard lock(mutex);
  action(&(*primary)[device]);
  return CUDA_SUCCESS;
}

}  // namespace

void fake_cuda::start_context(CUcontext context, CUdevice device) {
  static std::atomic<uint32_t> last_id = 0;
  context->device = device;
  context->error = CUDA_SUCCESS;
  context->legacy_stream = create_stream(context, true);
  context->id = ++last_id;
  announce(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, context);
}

CUcontext fake_cuda::current_context() { return stack.top(); }

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return traced(CALL(cuDevicePrimaryCtxRetain, context, device).without_context(), [&] {
    return with_primary_context(device, [&](CUcontext primary) {
      if (primary->id == 0) start_context(primary, device);
      *context = primary;
    });
  });
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  return traced(CALL(cuDevicePrimaryCtxReset_v2, device).without_context(),
                [&] { return with_primary_context(device, destroy); });
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return traced(CALL(cuCtxCreate_v2, context, flags, device).without_context(), [&] {
    if (!device_exists(device)) return CUDA_ERROR_INVALID_DEVICE;
    *context = new CUctx_st;
    stack.push(*context);
    start_context(*context, device);
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxDestroy_v2(CUcontext context) {
  return traced(CALL(cuCtxDestroy_v2, context).without_context(), [&] {
    destroy(context);
    if (stack.top() == context) stack.pop();
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return traced(CALL(cuCtxSetCurrent, context).without_context(), [&] { stack.top() = context; });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return traced(CALL(cuCtxGetCurrent, context).without_context(), [&] { *context = stack.top(); });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return traced(CALL(cuCtxPushCurrent_v2, context).without_context(), [&] { stack.push(context); });
}

CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  return traced(CALL(cuCtxPopCurrent_v2, context).without_context(), [&] {
    CUcontext popped = stack.pop();
    if (context) *context = popped;
    return popped ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
  });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return traced(CALL(cuCtxGetId, context, id), [&] { *id = context->id; });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return traced(CALL(cuCtxGetDevice, device), [&] { *device = stack.top()->device; });
}

CUresult cuCtxSynchronize() {
  return traced(CALL_WITHOUT_PARAMETERS(cuCtxSynchronize), [] {
    CUcontext context = stack.top();
    if (invalidate_captures([&](const CUstream_st& stream) { return stream.context == context; })) {
      return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    wait_until_idle(context);
    return context->error.load();
  });
}

CUresult cuProfilerStart() {
  return traced(CALL_WITHOUT_PARAMETERS(cuProfilerStart), [] {});
}

CUresult cuProfilerStop() {
  return traced(CALL_WITHOUT_PARAMETERS(cuProfilerStop), [] {});
}
