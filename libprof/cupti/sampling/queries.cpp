#include "cupti/sampling/queries.h"

#include <algorithm>

#include "cupti/sampling/api.h"

namespace gpuprofile::cupti {
namespace {

int exchange_capture_mode(int wanted) {
  auto mode = static_cast<CUstreamCaptureMode>(wanted);
  sampling_api().cuThreadExchangeStreamCaptureMode(&mode);
  return mode;
}

bool has_primary_context(CUdevice device) {
  unsigned flags = 0;
  int active = 0;
  sampling_api().cuDevicePrimaryCtxGetState(device, &flags, &active);
  return active != 0;
}

bool is_primary(Context context, CUdevice device) {
  Context primary = nullptr;
  if (has_primary_context(device) && sampling_api().cuDevicePrimaryCtxRetain(&primary, device).ok())
    sampling_api().cuDevicePrimaryCtxRelease_v2(device);
  return primary == context;
}

}  // namespace

CapturesSpared::CapturesSpared() : mode_(exchange_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED)) {}

CapturesSpared::~CapturesSpared() { exchange_capture_mode(mode_); }

[[gnu::hot]] Context current_context() {
  Context context = nullptr;
  sampling_api().cuCtxGetCurrent(&context);
  return context;
}

std::optional<gpuprofile::Context> describe_current_context() {
  CUdevice device = 0;
  unsigned long long id = 0;
  if (current_context() == nullptr || !sampling_api().cuCtxGetDevice(&device).ok() ||
      !sampling_api().cuCtxGetId(current_context(), &id).ok())
    return {};
  return gpuprofile::Context{static_cast<int64_t>(id), device};
}

bool is_being_captured(Stream stream) {
  CUstreamCaptureStatus status{};
  return !sampling_api().cuStreamIsCapturing(stream, &status).ok() ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

std::optional<uint64_t> id_of(Stream stream) {
  unsigned long long id = 0;
  return sampling_api().cuStreamGetId(stream, &id).ok() ? std::optional(id) : std::nullopt;
}

InContextOf::InContextOf(Stream stream, Context current) : context_(current) {
  Context owner = nullptr;
  if (is_legacy(stream) || is_per_thread(stream) ||
      !sampling_api().cuStreamGetCtx_v1(stream, &owner).ok() || owner == current)
    return;
  is_pushed_ = sampling_api().cuCtxPushCurrent_v2(owner).ok();
  if (is_pushed_) context_ = owner;
}

InContextOf::InContextOf(Context context)
    : context_(context), is_pushed_(sampling_api().cuCtxPushCurrent_v2(context).ok()) {}

InContextOf::~InContextOf() {
  if (is_pushed_) sampling_api().cuCtxPopCurrent_v2(&context_);
}

bool has_ended_capture(const Call& call) {
  return call.result == 0 || call.result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
         call.result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

KernelCode code_of(Function kernel, int64_t device) {
  const SamplingApi& api = sampling_api();
  KernelCode code;
  if (kernel == nullptr) return code;
  auto* const portable = reinterpret_cast<CUkernel>(kernel);
  const bool is_function = api.cuFuncGetName(&code.mangled, kernel).ok();
  if (!is_function && !api.cuKernelGetName(&code.mangled, portable).ok()) return {};
  // The launch would do this, and take milliseconds.
  if (CUfunction loaded = nullptr; !is_function) api.cuKernelGetFunction(&loaded, portable);
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    is_function ? api.cuFuncGetAttribute(&value, which, kernel)
                : api.cuKernelGetAttribute(&value, which, portable, static_cast<CUdevice>(device));
    return value;
  };
  // As in CUPTI's records.
  constexpr int fewest_regs = 16;
  code.regs = std::max(attribute(CU_FUNC_ATTRIBUTE_NUM_REGS), fewest_regs);
  code.smem_static = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  return code;
}

NewStream stream_made_by(const Call& call) {
  return {*parameter<Stream*>(call, 0),
          (parameter<unsigned>(call, 1) & CU_STREAM_NON_BLOCKING) == 0};
}

bool may_end(const Call& call, Context context, int64_t device) {
  const std::string_view name = call.function->name;
  if (name.starts_with("cuDevice")) {
    // A reset also ends the green contexts that were made from the primary one.
    const auto named = parameter<CUdevice>(call, 0);
    return named == device && (!only_releases(call) || is_primary(context, named));
  }
  auto* ending = parameter<Context>(call, 0);
  if (name == "cuGreenCtxDestroy")
    sampling_api().cuCtxFromGreenCtx(&ending, parameter<CUgreenCtx>(call, 0));
  return ending == context;
}

bool only_releases(const Call& call) { return call.function->name == "cuDevicePrimaryCtxRelease"; }

bool has_ended_context(const Call& call) {
  return !has_primary_context(parameter<CUdevice>(call, 0));
}

}  // namespace gpuprofile::cupti
