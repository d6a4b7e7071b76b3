// The session's life: before CUDA starts, across fork, and at the end. Only `attach` throws.
#pragma once

#include "capture/sources/collectives/nccl_event.h"
#include "cupti/nvtx.h"
#include "settings/settings.h"

namespace gpuprofile::capture {

/// When CUDA starts. Does nothing unless the environment switches profiling on.
void start_profiling(bool preloaded);

/// Starts a profile that the program itself asks for, with these variables laid over its own.
/// Throws Failure.
void attach(Environment variables);
void detach();

/// Goes to the session, or is kept for it while CUDA has not started.
void annotate(const cupti::Annotation& annotation);
/// False if NVTX can stay switched off, because CUDA has started without profiling.
bool serve_ranges(void* get_export_table);
bool serve_payloads(void* module);

bool is_profiling();
void hear_nccl(const NcclEvent& event);

/// False once it is certain that this process will not use CUPTI for us.
bool may_want_cupti();
bool cupti_is_ours();
/// Another profiler in the process is about to use CUPTI, or has let go of it.
void yield_cupti();
void resume_cupti();

/// At exit: says so if profiling is on, but the driver called another tool in our place.
void explain_missing_log();

/// Closes the log. Safe in a signal handler and in a vfork child.
void end_profiling();

}  // namespace gpuprofile::capture
