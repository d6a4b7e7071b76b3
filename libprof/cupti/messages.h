// What the user is told about the driver and CUPTI.
#pragma once

#include "record/message.h"

namespace gpuprofile::messages {

MESSAGE(error, no_driver,
        "no NVIDIA driver answers ({}), so nothing is logged. In a container, ask for the GPU with "
        "--gpus or --nv.");

MESSAGE(error, no_cupti,
        "found no libcupti that suits the driver (CUDA {}), so no launch is logged. Install the "
        "CUDA toolkit or its cuda-cupti package, or name the file in GPU_PROFILE_CUPTI.");

MESSAGE(error, cupti_unusable,
        "cannot use {} as CUPTI: {}. No launch is logged; name a working libcupti in "
        "GPU_PROFILE_CUPTI.");

MESSAGE(error, cupti_mismatch,
        "CUPTI {} ({}) does not work with a driver for CUDA {}, so no launch is logged. Update the "
        "driver, or name a libcupti of the driver's release in GPU_PROFILE_CUPTI.");

MESSAGE(warning, other_profiler,
        "another profiler, such as nsys, ncu or torch.profiler, holds CUPTI, which serves one at a "
        "time. We stand aside and log no launch; run without it to get a log.");

MESSAGE(error, tracing_failed,
        "{}, so no launch is logged. `gpuprofile doctor` shows what works on this machine.");

MESSAGE(warning, call_failed, "{}, so {}. `gpuprofile doctor` shows what works on this machine.");

MESSAGE(info, no_nvml,
        "NVML cannot be read ({}), so clocks, power and temperature are not logged. It comes with "
        "the driver; a container needs the `utility` capability.");

MESSAGE(error, internal_error,
        "internal error ({}). The program runs on, but the log may be incomplete.");

}  // namespace gpuprofile::messages
