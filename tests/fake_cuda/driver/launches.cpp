// The driver's functions for loading kernels and launching them.
#include <list>
#include <string_view>

#include "fake_cuda/driver/devices.h"
#include "fake_cuda/driver/tracing.h"
#include "fake_cuda/driver/unlisted.h"

using namespace fake_cuda;

struct CUfunc_st {
  Name name;
  int carveout = -1;
};

/// No code is read: a module has whatever kernel it is asked for.
struct CUmod_st {
  std::list<CUfunc_st> functions;

  CUfunction find(const char* name) {
    const auto lock = lock_gpu();
    return &functions.emplace_back(CUfunc_st{make_name(name)});
  }
};

struct CUlib_st : CUmod_st {};

namespace {

/// A program need not unload its modules, and a sanitizer must not take them for leaks.
CUmodule new_module() {
  static auto* const all = new std::list<CUmod_st>;
  const auto lock = lock_gpu();
  return &all->emplace_back();
}

struct Launch {
  CUfunction function = nullptr;
  Extent grid{};
  Extent block{};
  unsigned smem_dynamic = 0;
  CUstream stream = nullptr;
  void** arguments = nullptr;
  bool cooperative = false;
  Extent cluster{};
  bool starts_early = false;
};

bool valid(const Launch& launch) {
  const auto& [x, y, z] = launch.block;
  const uint64_t threads = uint64_t{x} * y * z;
  return threads > 0 && threads <= max_threads_per_block && launch.grid[0] > 0 &&
         launch.grid[1] > 0 && launch.grid[2] > 0;
}

CUresult launch_kernel(const Call& call, const Launch& launch) {
  const Name& name = launch.function->name;
  const bool per_thread = std::string_view(call.name).ends_with("_ptsz");
  return traced(call.of_kernel(name->c_str()), [&](uint32_t correlation) {
    if (!valid(launch)) return CUDA_ERROR_INVALID_VALUE;
    const Kernel kernel{.name = name,
                        .grid = launch.grid,
                        .block = launch.block,
                        .smem_dynamic = launch.smem_dynamic,
                        .cooperative = launch.cooperative,
                        .function = launch.function,
                        .cluster = launch.cluster,
                        .carveout = launch.function->carveout,
                        .starts_early = launch.starts_early};
    submit(kernel_task(kernel, launch.arguments), resolve(launch.stream, per_thread), correlation);
    return CUDA_SUCCESS;
  });
}

Launch configured(const CUlaunchConfig& config, CUfunction function, void** arguments) {
  Launch launch{function,
                {config.gridDimX, config.gridDimY, config.gridDimZ},
                {config.blockDimX, config.blockDimY, config.blockDimZ},
                config.sharedMemBytes,
                config.hStream,
                arguments};
  for (unsigned i = 0; i < config.numAttrs; ++i) {
    const CUlaunchAttribute& attribute = config.attrs[i];
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
      launch.cooperative = attribute.value.cooperative != 0;
    } else if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
      const auto [x, y, z] = attribute.value.clusterDim;
      launch.cluster = {x, y, z};
    } else if (attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION) {
      launch.starts_early = attribute.value.programmaticStreamSerializationAllowed != 0;
    }
  }
  return launch;
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return traced(CALL(cuModuleLoadData, module, image), [&] { *module = new_module(); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return traced(CALL(cuModuleGetFunction, function, module, name),
                [&] { *function = module->find(name); });
}

CUresult cuModuleUnload(CUmodule module) {
  return traced(CALL(cuModuleUnload, module), [&] { module->functions.clear(); });
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* code, CUjit_option* jit_options,
                           void** jit_values, unsigned jit_count, CUlibraryOption* options,
                           void** values, unsigned count) {
  return traced(CALL(cuLibraryLoadData, library, code, jit_options, jit_values, jit_count, options,
                     values, count)
                    .without_context(),
                [&] { *library = new CUlib_st; });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return traced(CALL(cuLibraryGetKernel, kernel, library, name).without_context(),
                [&] { *kernel = reinterpret_cast<CUkernel>(library->find(name)); });
}

/// Only the arguments of `wait_for_flag` are known, and they are two words.
CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes) {
  return traced(CALL(cuKernelGetParamInfo, kernel, index, offset, bytes).without_context(), [&] {
    const Name& name = reinterpret_cast<CUfunction>(kernel)->name;
    if (!name->starts_with("_Z13wait_for_flag") || index >= 2) return CUDA_ERROR_INVALID_VALUE;
    *bytes = sizeof(uint64_t);
    *offset = index * *bytes;
    return CUDA_SUCCESS;
  });
}

/// What the real one says of the handles that the runtime launches.
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return traced(CALL(cuFuncGetParamInfo, function, index, offset, bytes),
                [] { return CUDA_ERROR_INVALID_HANDLE; });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return traced(CALL(cuFuncSetAttribute, function, attribute, value), [&] {
    if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) function->carveout = value;
  });
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return traced(CALL(cuFuncGetName, name, function), [&] { *name = function->name->c_str(); });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return cuKernelGetAttribute(value, attribute, reinterpret_cast<CUkernel>(function), 0);
}

/// A record has at least 16 registers, and this gives those that the code uses.
CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
  return traced(CALL(cuKernelGetAttribute, value, attribute, kernel, device), [&] {
    *value = attribute == CU_FUNC_ATTRIBUTE_NUM_REGS ? registers_per_thread - 2 : 0;
  });
}

/// The three ways to launch, under their plain names or with the suffix for per-thread streams.
#define DEFINE_LAUNCHES(plain, extended, cooperative)                                             \
  CUresult plain(CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,   \
                 unsigned bz, unsigned smem, CUstream stream, void** arguments, void** extra) {   \
    return launch_kernel(CALL(plain, f, gx, gy, gz, bx, by, bz, smem, stream, arguments, extra),  \
                         {f, {gx, gy, gz}, {bx, by, bz}, smem, stream, arguments});               \
  }                                                                                               \
  CUresult extended(const CUlaunchConfig* config, CUfunction f, void** arguments, void** extra) { \
    return launch_kernel(CALL(extended, config, f, arguments, extra),                             \
                         configured(*config, f, arguments));                                      \
  }                                                                                               \
  CUresult cooperative(CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx,          \
                       unsigned by, unsigned bz, unsigned smem, CUstream stream,                  \
                       void** arguments) {                                                        \
    return launch_kernel(CALL(cooperative, f, gx, gy, gz, bx, by, bz, smem, stream, arguments),   \
                         {f, {gx, gy, gz}, {bx, by, bz}, smem, stream, arguments, true});         \
  }

DEFINE_LAUNCHES(cuLaunchKernel, cuLaunchKernelEx, cuLaunchCooperativeKernel)
DEFINE_LAUNCHES(cuLaunchKernel_ptsz, cuLaunchKernelEx_ptsz, cuLaunchCooperativeKernel_ptsz)
