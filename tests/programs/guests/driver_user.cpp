// Gets at functions by dlsym, as the CUDA runtime and other libraries do.
#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>

namespace {

void* driver() { return dlopen("libcuda.so.1", RTLD_NOW); }

template <class Function>
Function* find(void* library, const char* name) {
  dlerror();
  void* found = dlsym(library, name);
  if (dlerror() != nullptr) std::printf("failed %s\n", name);
  return reinterpret_cast<Function*>(found);
}

void launch_with(decltype(cuLaunchKernel)* launch) {
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  find<decltype(cuModuleLoadData)>(driver(), "cuModuleLoadData")(&module, "");
  find<decltype(cuModuleGetFunction)>(driver(), "cuModuleGetFunction")(&kernel, module,
                                                                       "looked_up");
  launch(kernel, 3, 1, 1, 64, 1, 1, 0, nullptr, nullptr, nullptr);
}

}  // namespace

extern "C" {

void launch_by_dlsym() { launch_with(find<decltype(cuLaunchKernel)>(driver(), "cuLaunchKernel")); }

void launch_by_get_proc_address() {
  auto* get = find<decltype(cuGetProcAddress)>(driver(), "cuGetProcAddress_v2");
  get("cuGetProcAddress", reinterpret_cast<void**>(&get), CUDA_VERSION, 0, nullptr);
  void* launch = nullptr;
  get("cuLaunchKernel", &launch, CUDA_VERSION, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
      nullptr);
  launch_with(reinterpret_cast<decltype(cuLaunchKernel)*>(launch));
}

/// Both answers depend on who asks. This library is opened locally, and needs the C library.
void ask_relative_to_me() {
  std::printf("own %d\n", dlsym(RTLD_DEFAULT, "ask_relative_to_me") != nullptr);
  std::printf("next %d\n", dlsym(RTLD_NEXT, "cudaMalloc") != nullptr);
}

}  // extern "C"
