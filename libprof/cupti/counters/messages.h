// What the user is told when the hardware's counters cannot be had.
#pragma once

#include "record/message.h"

namespace gpuprofile::messages {

MESSAGE(warning, counters_denied,
        "counters need permission on this machine ({}), so only times are logged. Run as root or, "
        "from driver 565, with CAP_PERFMON; or have the nvidia module loaded with "
        "NVreg_RestrictProfilingToAdminUsers=0. Times, shapes and occupancy need no permission.");

MESSAGE(warning, counted_launches_only,
        "CUPTI {} cannot both count and trace, so only the counted launches are logged: others "
        "count as `lost`, and copies have no lines. If counting fails, it is not tried again, and "
        "tracing begins there. Run once more without counters, or name a CUPTI from 12.6 to 13.1 "
        "in GPU_PROFILE_CUPTI.");

MESSAGE(warning, counters_busy,
        "another process holds the counters ({}), so only times are logged meanwhile. That may be "
        "another profiled program, or DCGM, which `dcgmi profile --pause` stops.");

MESSAGE(
    error, cupti_gave_up,
    "another tool took the counters just as sampling began, and CUPTI shut itself down. Later "
    "launches are not logged, and the program may crash. Run it again when that tool has ended.");

MESSAGE(warning, counters_too_old,
        "counters need the CUPTI and the driver of CUDA 12.6 or later ({}), so only times are "
        "logged. Update the driver, or name a newer libcupti in GPU_PROFILE_CUPTI.");

MESSAGE(warning, counters_unavailable,
        "there are no counters here ({}), so only times are logged: {}.");

MESSAGE(warning, counters_failed,
        "counting failed ({}), so only times are logged from here on. Check that no other profiler "
        "runs, and that the program has no GPU error of its own.");

MESSAGE(
    warning, source_unsupported,
    "this GPU, driver and CUPTI cannot sample instructions ({}), so there are no hot lines. That "
    "takes a Volta or later GPU, and a CUPTI no newer than the driver, which GPU_PROFILE_CUPTI can "
    "name.");

MESSAGE(warning, uncounted_graph,
        "the kernels of a CUDA graph are not counted, because the graph {}. Launch them directly "
        "to count them.");

}  // namespace gpuprofile::messages
