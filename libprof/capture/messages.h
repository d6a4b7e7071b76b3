// What the user is told about the run itself.
#pragma once

#include "record/message.h"

namespace gpuprofile::messages {

inline constexpr Message cuda_failed{
    Level::warning, "cuda_failed",
    "CUDA did not start ({}), so there was nothing to log. `gpuprofile doctor` shows why."};

inline constexpr Message no_records{
    Level::error, "no_records",
    "the program launches kernels, but CUPTI {} ({}) reports none. It may be older than the GPU; "
    "name a newer one in GPU_PROFILE_CUPTI."};

inline constexpr Message records_lost{
    Level::warning, "records_lost",
    "launches came faster than they could be collected, so some are missing. The log's `end` line "
    "counts them as `lost`; give the process another CPU core."};

inline constexpr Message records_missing{
    Level::warning, "records_missing",
    "CUPTI had no record of some launches, and gave no reason. The log's `end` line counts them as "
    "`lost`; try another release of it, named in GPU_PROFILE_CUPTI."};

inline constexpr Message device_launches{
    Level::info, "device_launches",
    "the program has a graph or a kernel that can launch work from the GPU. CUPTI has no record of "
    "such work, so its time counts as unknown."};

inline constexpr Message conditional_limit{
    Level::warning, "conditional_limit",
    "{} kernels have run inside conditional nodes, and CUPTI would soon overrun its buffer for "
    "them and crash the program. So tracing stops here, and later launches count as `lost`, or are "
    "estimated under a duty cycle. To trace such a program to its end, set [trace] graphs = "
    "whole."};

inline constexpr Message host_events_lost{
    Level::warning, "host_events_lost",
    "a thread made calls faster than they could be collected, so some launches lack their host "
    "times and ranges may be wrong. Give the process another CPU core."};

inline constexpr Message too_many_ranges{
    Level::warning, "too_many_ranges",
    "more than {} NVTX ranges are open on one thread, and further ones are left out. Check that "
    "each push has its pop."};

inline constexpr Message gpu_fault{
    Level::error, "gpu_fault",
    "the GPU faulted ({}) while it ran {}. Run the program under compute-sanitizer to find the "
    "line."};

inline constexpr Message forced_out{
    Level::warning, "forced_out",
    "{} has run for {} s while CUPTI held back later work behind it. That work is now logged, at "
    "the price of the times of {} launches that had not ended, this one among them."};

inline constexpr Message unfinished_at_exit{
    Level::warning, "unfinished_at_exit",
    "the program ended while the GPU still ran {}, so {} launches have no times. Synchronise "
    "before the end, or raise [log] exit_wait."};

inline constexpr Message launch_failed{
    Level::warning, "launch_failed",
    "the launch of {} (grid {}, block {}, {} bytes of dynamic shared memory) failed with {}, so it "
    "did not run. Check its shape against the GPU's limits, which `gpuprofile doctor` lists."};

inline constexpr Message many_failures{
    Level::warning, "many_failures",
    "{} launches and allocations failed in all; the first {} of each are logged."};

inline constexpr Message managed_memory{
    Level::info, "managed_memory",
    "the program uses managed memory, whose page faults hide inside its kernels' times. Set "
    "GPU_PROFILE_TRACE_MIGRATIONS=1 to log them."};

inline constexpr Message never_sampled{
    Level::warning, "never_sampled",
    "{} launches of graphs are not in the totals, because none of their launches was traced. To "
    "trace "
    "every launch, set [trace] sample = 100% and graphs = nodes."};

inline constexpr Message copies_never_sampled{
    Level::info, "copies_never_sampled",
    "{} copies or memsets are not in the totals, because none like them was traced. To "
    "trace every one, set [trace] sample = 100% and graphs = nodes."};

inline constexpr Message window_opened{Level::info, "window_opened",
                                       "tracing starts at {} s, because of {}."};

inline constexpr Message window_closed{Level::info, "window_closed",
                                       "tracing stops at {} s, because of {}."};

inline constexpr Message paused{
    Level::warning, "paused",
    "another profiler in this process, such as torch.profiler, asked for CUPTI at {} s. CUPTI "
    "serves one at a time, so the log pauses until that one lets go."};

inline constexpr Message resumed{Level::info, "resumed",
                                 "the other profiler let go of CUPTI at {} s, so the log goes on."};

inline constexpr Message cannot_yield{
    Level::info, "cannot_yield",
    "{} has a profiler of its own. CUPTI serves one at a time and we hold it, so that one will "
    "record nothing if it is started. To use it, unset GPU_PROFILE{}."};

inline constexpr Message not_injected{
    Level::warning, "not_injected",
    "another profiler ({}) is loaded into this program, as nsys and ncu are. We stand aside and "
    "write no log; run without it, and with CUDA_INJECTION64_PATH unset, to get one."};

// The closing line on stderr.

inline constexpr Message logged{Level::info, "logged", "{} kernel{}{} logged in {}"};

inline constexpr Message logged_in_part{
    Level::warning, "logged_in_part",
    "{} is incomplete, as records were lost: {} in all. An earlier message gives the cause."};

inline constexpr Message no_kernels{
    Level::info, "no_kernels", "{} started CUDA but launched no kernel; {} lists the devices{}."};

inline constexpr Message none_chosen{
    Level::info, "none_chosen",
    "none of the {} kernel launches matches [trace] kernels, so {} lists none."};

inline constexpr Message never_started{
    Level::info, "never_started",
    "tracing never started, so {} lists no launch. With [trace] start it waits for that time, or "
    "if that is off for cudaProfilerStart() or `gpuprofile start`, and with [trace] range for a "
    "range of that name."};

}  // namespace gpuprofile::messages
