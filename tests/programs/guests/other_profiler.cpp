// A small client of CUPTI, which uses it in the order that torch.profiler does.
#include <cupti.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace {

CUpti_SubscriberHandle subscriber = nullptr;
std::atomic<int> kernels = 0;

void on_callback(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/,
                 const void* /*data*/) {}

void lend(uint8_t** buffer, size_t* bytes, size_t* max_records) {
  *bytes = 1 << 20;
  *buffer = static_cast<uint8_t*>(std::malloc(*bytes));
  *max_records = 0;
}

/// A buffer that was not its own would crash in `free`.
void take_back(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*bytes*/,
               size_t used) {
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) ++kernels;
  std::free(buffer);
}

void begin(decltype(cuptiSubscribe) subscribe) {
  if (const CUptiResult error = subscribe(&subscriber, on_callback, nullptr)) {
    std::printf("refused %d\n", error);
    return;
  }
  cuptiActivityRegisterCallbacks(lend, take_back);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

}  // namespace

extern "C" {

void begin_profile() { begin(cuptiSubscribe); }

/// As PyTorch does for each session after its first, which it never unsubscribes from.
void begin_next_profile() {
  cuptiActivityRegisterCallbacks(lend, take_back);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  std::printf("subscribed %d\n",
              cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                  CUPTI_CBID_RESOURCE_CONTEXT_CREATED) == CUPTI_SUCCESS);
}

/// As XLA does.
void begin_profile_by_name() {
  Dl_info cupti{};
  dladdr(reinterpret_cast<void*>(cuptiActivityGetNextRecord), &cupti);
  void* found = dlsym(dlopen(cupti.dli_fname, RTLD_NOW), "cuptiSubscribe");
  begin(reinterpret_cast<decltype(&cuptiSubscribe)>(found));
}

void stop_recording() { cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL); }

void end_profile() {
  stop_recording();
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  std::printf("profiled %d\n", kernels.exchange(0));
}

void let_go() { cuptiUnsubscribe(subscriber); }
void shut_down() { cuptiFinalize(); }

}  // extern "C"
