// What the user is told about the run itself.
#pragma once

#include "record/message.h"

namespace gpuprofile::messages {

MESSAGE(warning, cuda_failed,
        "CUDA did not start ({}), so there was nothing to log. `gpuprofile doctor` shows why.");

MESSAGE(error, no_records,
        "the program launches kernels, but CUPTI {} ({}) reports none. It may be older than the "
        "GPU; name a newer one in GPU_PROFILE_CUPTI.");

MESSAGE(warning, records_lost,
        "launches came faster than they could be collected, so some are missing. The log's `end` "
        "line counts them as `lost`; give the process another CPU core.");

MESSAGE(warning, records_missing,
        "CUPTI had no record of some launches, and gave no reason. The log's `end` line counts "
        "them as `lost`; try another release of it, named in GPU_PROFILE_CUPTI.");

MESSAGE(info, device_launches,
        "the program has a graph or a kernel that can launch work from the GPU. CUPTI has no "
        "record of such work, so its time counts as unknown.");

MESSAGE(warning, conditional_limit,
        "{} kernels have run inside conditional nodes, and CUPTI would soon overrun its buffer for "
        "them and crash the program. So tracing stops here, and later launches count as `lost`. To "
        "trace such a program to its end, set [trace] graphs = whole.");

MESSAGE(warning, host_events_lost,
        "a thread made calls faster than they could be collected, so some launches lack their host "
        "times and ranges may be wrong. Give the process another CPU core.");

MESSAGE(warning, no_python_stacks,
        "launches have no Python lines, because {}. Stacks are read from the usual builds of "
        "CPython 3.9 to 3.14. To be told no more, set [trace] stacks = off.");

MESSAGE(warning, no_thread_stacks,
        "one thread may not read the Python stack of another (process_vm_readv: {}), so idle gaps "
        "and stalls have no samples of it. Allow that system call in the container's seccomp "
        "profile.");

MESSAGE(info, stacks_left_out,
        "this summary has defined {} frames and stacks, so work from further stacks has no line of "
        "code. A log with [log] detail = launches has them all.");

MESSAGE(warning, too_many_ranges,
        "more than {} NVTX ranges are open on one thread, and further ones are left out. Check "
        "that each push has its pop.");

MESSAGE(error, gpu_fault,
        "the GPU faulted ({}) while it ran {}. Run the program under compute-sanitizer to find the "
        "line.");

MESSAGE(warning, forced_out,
        "{} has run for {} s while CUPTI held back later work behind it. That work is now logged, "
        "at the price of the times of {} launches that had not ended, this one among them.");

MESSAGE(warning, unfinished_at_exit,
        "the program ended while the GPU still ran {}, so {} launches have no times. Synchronise "
        "before the end, or raise [log] exit_wait.");

MESSAGE(
    warning, launch_failed,
    "the launch of {} (grid {}, block {}, {} bytes of dynamic shared memory) failed with {}, so it "
    "did not run. Check its shape against the GPU's limits, which `gpuprofile doctor` lists.");

MESSAGE(warning, many_failures,
        "{} launches and allocations failed in all; the first {} of each are logged.");

MESSAGE(info, managed_memory,
        "the program uses managed memory, whose page faults hide inside its kernels' times. Set "
        "GPU_PROFILE_TRACE_MIGRATIONS=1 to log them.");

MESSAGE(info, traced_in_full,
        "every launch is traced in place of a sample, because {}. The totals are exact, and cost "
        "as much as a full trace.");

MESSAGE(warning, unreadable_launches,
        "{} launches or copies were made in ways that launch sampling cannot read, and count as "
        "`lost`. To trace them, set [trace] sample = 100% and graphs = nodes.");

MESSAGE(info, window_opened, "tracing starts at {} s, because of {}.");

MESSAGE(info, window_closed, "tracing stops at {} s, because of {}.");

MESSAGE(warning, paused,
        "another profiler in this process, such as torch.profiler, asked for CUPTI at {} s. CUPTI "
        "serves one at a time, so the log pauses until that one lets go.");

MESSAGE(info, resumed, "the other profiler let go of CUPTI at {} s, so the log goes on.");

MESSAGE(warning, not_injected,
        "another profiler ({}) is loaded into this program, as nsys and ncu are. We stand aside "
        "and write no log; run without it, and with CUDA_INJECTION64_PATH unset, to get one.");

// For `gpuprofile.profile()`, which raises the errors.

MESSAGE(error, nested_profile,
        "a profile is already running in this process, and they cannot be nested. Mark a part of "
        "it with gpuprofile.range().");

MESSAGE(
    error, already_profiled,
    "this whole process is being profiled, by `gpuprofile run`, GPU_PROFILE=1 or the site, so "
    "profile() cannot start. Mark the stretch with gpuprofile.range(), or run with GPU_PROFILE=0.");

MESSAGE(error, cupti_in_use,
        "another profiler, such as nsys, ncu or torch.profiler, holds CUPTI, which serves one at a "
        "time. torch.profiler keeps it even after it has stopped. To use both in turn, start again "
        "and use profile() first, even on an empty block.");

MESSAGE(error, no_such_config,
        "the config is neither a file that can be read nor a preset. The presets are {}.");

MESSAGE(error, forked_after_cuda,
        "this process was forked after CUDA had started, so it cannot use the GPU. Start it by "
        "multiprocessing's `spawn`.");

MESSAGE(error, last_profile_stuck,
        "the last profile has not ended, because the driver or a disk does not answer. Try again "
        "when it does.");

MESSAGE(error, counters_after_tracing,
        "CUPTI {} gives no counters in a process that it has traced. Ask for them in the first "
        "profile of a new process.");

MESSAGE(error, no_conditional_room,
        "an earlier profile has used up CUPTI's room for kernels inside conditional nodes, and "
        "more would crash the program. Profile in a new process.");

MESSAGE(warning, unfinished_at_detach,
        "the profile ended while the GPU still ran {}, so {} launches have no times. Synchronise "
        "before the end of the block, or raise [log] exit_wait.");

MESSAGE(warning, older_loop,
        "{} is inside a conditional node of a graph that was made before the first profile, so "
        "CUPTI records it only once a launch. Its further rounds count as unknown time. Use "
        "profile() once before the graph is made, even on an empty block.");

// The closing line on stderr.

MESSAGE(info, logged, "{} kernel{}{} logged in {}");

MESSAGE(warning, logged_in_part,
        "{} is incomplete, as records were lost: {} in all. An earlier message gives the cause.");

MESSAGE(info, no_kernels, "{} started CUDA but launched no kernel; {} lists the devices{}.");

MESSAGE(info, none_chosen,
        "none of the {} kernel launches matches [trace] kernels, so {} lists none.");

MESSAGE(info, never_started,
        "tracing never started, so {} lists no launch. With [trace] start it waits for that time, "
        "or if that is off for cudaProfilerStart() or `gpuprofile start`, and with [trace] range "
        "for a range of that name.");

}  // namespace gpuprofile::messages
