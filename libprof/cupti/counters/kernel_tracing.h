// Tracing kernels in a way that leaves their code as it is.
#pragma once

#include "cupti/counters/api.h"
#include "cupti/events.h"

namespace gpuprofile::cupti {

/// Ordinary tracing adds code to each kernel. That code would be counted: 16 stores for 15, and 290
/// instructions for 165. It also displaces instructions, whose PC samples are then lost: up to a
/// third of a kernel's. Serial tracing takes its times from outside the kernel.
class KernelTracing {
 public:
  /// Tracing is never switched off unless it can be switched on again, so this throws Failure if
  /// it cannot.
  KernelTracing(const Library& library, Context context, bool serial_instead)
      : api_{library.handle}, context_(context), serial_instead_(serial_instead) {
    check(api_.cuptiActivityEnableContext(context_, concurrent));
  }
  ~KernelTracing() {
    if (is_changed_) resume();
  }
  KernelTracing(const KernelTracing&) = delete;
  KernelTracing& operator=(const KernelTracing&) = delete;

  Status suspend() {
    is_changed_ = true;
    const Status off = api_.cuptiActivityDisableContext(context_, concurrent);
    const Status on =
        serial_instead_ ? api_.cuptiActivityEnableContext(context_, serial) : Status();
    return off.ok() ? on : off;
  }

  Status resume() {
    const Status off =
        serial_instead_ ? api_.cuptiActivityDisableContext(context_, serial) : Status();
    const Status on = api_.cuptiActivityEnableContext(context_, concurrent);
    is_changed_ = !off.ok() || !on.ok();
    return off.ok() ? on : off;
  }

 private:
  static constexpr CUpti_ActivityKind serial = CUPTI_ACTIVITY_KIND_KERNEL;
  static constexpr CUpti_ActivityKind concurrent = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;

  TargetApi api_;
  Context context_;
  bool serial_instead_;
  bool is_changed_ = false;
};

}  // namespace gpuprofile::cupti
