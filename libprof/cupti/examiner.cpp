#include "cupti/examiner.h"

#include <cuda.h>

#include <array>
#include <stdexcept>
#include <utility>

namespace gpuprofile::cupti {
namespace {

constexpr auto attribute_names = std::to_array<std::pair<const char*, CUdevice_attribute>>({
    {"warp_size", CU_DEVICE_ATTRIBUTE_WARP_SIZE},
    {"max_threads_per_block", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
    {"max_block_x", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
    {"max_block_y", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
    {"max_block_z", CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
    {"max_grid_x", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
    {"max_grid_y", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
    {"max_grid_z", CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
    {"max_regs_per_block", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
    {"max_smem_per_block", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
    {"max_smem_per_block_optin", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
    {"max_threads_per_sm", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
    {"max_blocks_per_sm", CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
    {"max_regs_per_sm", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
    {"max_smem_per_sm", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
    {"l2_bytes", CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
    {"ecc", CU_DEVICE_ATTRIBUTE_ECC_ENABLED},
    {"compute_mode", CU_DEVICE_ATTRIBUTE_COMPUTE_MODE},
    {"watchdog", CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT},
});

constexpr auto remedies = std::to_array<std::pair<CUresult, std::string_view>>({
    {CUDA_ERROR_NO_DEVICE,
     "Check that `nvidia-smi` lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it. On a "
     "cluster, run this in a job that asked for one."},
    {CUDA_ERROR_STUB_LIBRARY,
     "This libcuda is the toolkit's stub, which is only for linking. Take its folder out of "
     "LD_LIBRARY_PATH."},
    {CUDA_ERROR_SYSTEM_DRIVER_MISMATCH,
     "libcuda and the kernel module are of different drivers. Restart the machine after an update; "
     "in a container, use the host's libcuda."},
    {CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE,
     "This GPU cannot use the cuda-compat package. Take its folder out of LD_LIBRARY_PATH."},
    {CUDA_ERROR_SYSTEM_NOT_READY, "Have the nvidia-fabricmanager service started."},
    {CUDA_ERROR_OUT_OF_MEMORY,
     "Free some of the GPU's memory, or choose another GPU with CUDA_VISIBLE_DEVICES."},
    {CUDA_ERROR_DEVICE_UNAVAILABLE,
     "The GPU is in exclusive use. Wait for it, or choose another with CUDA_VISIBLE_DEVICES."},
    {CUDA_ERROR_JIT_COMPILER_NOT_FOUND,
     "libnvidia-ptxjitcompiler, a part of the driver, is missing. Install all of the driver."},
});

/// For Maxwell and all that came later. The driver compiles it for the GPU at hand.
std::string test_program() {
  return ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry " +
         std::string(Examiner::test_kernel) + "() { ret; }\n";
}

}  // namespace

struct Examiner::Api {
  void* handle;
  GPUPROFILE_ENTRY_POINTS(cuInit, cuDeviceGet, cuDeviceGetAttribute, cuDevicePrimaryCtxRetain,
                          cuCtxSetCurrent, cuModuleLoadData, cuModuleGetFunction, cuLaunchKernel,
                          cuCtxSynchronize);
};

Examiner::Examiner() {
  void* handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  api_ = std::make_unique<Api>(Api{handle});
}

Examiner::~Examiner() = default;

std::string Examiner::driver_path() const {
  Dl_info file{};
  return dladdr(dlsym(api_->handle, "cuInit"), &file) != 0 ? file.dli_fname : "libcuda.so.1";
}

std::string Examiner::kernel_module_version() {
  void* nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  const EntryPoint<int()> start(nvml, "nvmlInit_v2");
  const EntryPoint<int(char*, unsigned)> ask(nvml, "nvmlSystemGetDriverVersion");
  std::array<char, 80> version{};
  return start().ok() && ask(version.data(), unsigned{version.size()}).ok() ? version.data() : "";
}

Status Examiner::start_cuda() const { return api_->cuInit(0U); }

std::string_view Examiner::remedy_for(int code) {
  for (const auto& [known, remedy] : remedies) {
    if (known == code) return remedy;
  }
  return "Check that `nvidia-smi` works and that /dev/nvidia-uvm can be opened. `dmesg` shows what "
         "the driver has to say, and a restart of the machine cures most of its faults.";
}

std::map<std::string, int64_t> Examiner::attributes(int ordinal) const {
  std::map<std::string, int64_t> values;
  CUdevice device{};
  if (!api_->cuDeviceGet(&device, ordinal).ok()) return values;
  for (const auto& [name, attribute] : attribute_names) {
    int value = 0;
    if (api_->cuDeviceGetAttribute(&value, attribute, device).ok()) values[name] = value;
  }
  return values;
}

Status Examiner::launch_test_kernel() const {
  CUdevice device{};
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  Status status = start_cuda();
  const auto then = [&](const auto& function, auto... arguments) {
    if (status.ok()) status = function(arguments...);
  };
  then(api_->cuDeviceGet, &device, 0);
  then(api_->cuDevicePrimaryCtxRetain, &context, device);
  then(api_->cuCtxSetCurrent, context);
  then(api_->cuModuleLoadData, &module, test_program().c_str());
  then(api_->cuModuleGetFunction, &kernel, module, std::string(test_kernel).c_str());
  then(api_->cuLaunchKernel, kernel, test_blocks, 1U, 1U, 32U, 1U, 1U, 0U, nullptr, nullptr,
       nullptr);
  then(api_->cuCtxSynchronize);
  return status;
}

}  // namespace gpuprofile::cupti
