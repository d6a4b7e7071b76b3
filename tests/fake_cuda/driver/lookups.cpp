// How the runtime and most libraries get at the driver's functions.
#include <map>
#include <string_view>

#include "fake_cuda/driver/unlisted.h"

/// It knows only those that a test asks for.
CUresult cuGetProcAddress_v2(const char* name, void** found, int /*version*/, cuuint64_t flags,
                             CUdriverProcAddressQueryResult* /*status*/) {
  const bool per_thread = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  const std::map<std::string_view, void*> known{
      {"cuGetProcAddress", reinterpret_cast<void*>(cuGetProcAddress_v2)},
      {"cuLaunchKernel",
       reinterpret_cast<void*>(per_thread ? cuLaunchKernel_ptsz : cuLaunchKernel)}};
  *found = known.contains(name) ? known.at(name) : nullptr;
  return *found != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
