// Why a launch has no counters. Each is said once; every such launch has the word in its line.
#pragma once

#include "record/message.h"

namespace gpuprofile::messages {

MESSAGE(
    warning, nothing_counted,
    "no launch matches [{}] {}, so none was measured. Kernels match by their whole name, "
    "or by a glob such as *gemm*; a log without counters lists them all, each with its device.");

MESSAGE(warning, too_short_for_budget,
        "no launch was counted: a budget first watches for half a second, and no chosen kernel had "
        "its turn after that. For a short run, set [{}] launches = first 3.");

MESSAGE(
    warning, budget_reach,
    "the budget of [{}] paid for {} of {} launches, in {} of {} kernels, which have {}% of their "
    "GPU time. A budget suits runs of many minutes. To reach each kernel in a short one, in graphs "
    "too, set "
    "launches = first 1. [sampling] interval watches the whole GPU at almost no cost.");

MESSAGE(
    warning, counted_launch_hangs,
    "a launch of {} has been under counters or PC sampling for 10 s. It runs alone there, so if "
    "it waits for the host, another GPU or a later launch, it will never end. In that case stop "
    "the program, and set [{}] kernels = !{}");

MESSAGE(warning, too_few_to_spread,
        "no launch has counters: with replay = never, these take up to {} counted launches of one "
        "kernel and shape, and none had as many in a round. Set [counters] replay = auto, or ask "
        "for fewer counters.");

MESSAGE(warning, counters_need_replay,
        "these counters take {} passes, which cannot be spread over launches with {}, so only "
        "times are logged. Set [counters] replay = auto, or ask for fewer counters.");

MESSAGE(warning, budget_needs_tracing,
        "a budget chooses launches by their traced times, and CUPTI {} cannot both count and "
        "trace, so only times are logged. Set [counters] launches = first 3, or name a CUPTI from "
        "12.6 to 13.1 in GPU_PROFILE_CUPTI.");

MESSAGE(warning, only_beside_captures,
        "no launch was counted: the chosen kernels ran while a stream was being captured, and "
        "counting would have invalidated the capture. Launch them outside it too.");

MESSAGE(warning, counting_stopped,
        "the log has reached [log] max_size and has no room for counters, so counting stops here. "
        "Raise the limit, or count fewer with [counters] launches.");

MESSAGE(warning, uncounted_communicates,
        "{} is not counted: it cooperates, communicates, has a volatile or atomic parameter, or is "
        "given memory of the host or of another GPU, and counting could hang a kernel that waits "
        "for others. So are all like it. If it waits for nobody, and only a parameter or the "
        "host's memory is the cause, give its exact name in [counters] kernels.");

MESSAGE(info, uncounted_capture,
        "launches such as {} are not counted while a stream is being captured, since counting "
        "would invalidate the capture.");

MESSAGE(warning, uncounted_other_work,
        "{} is not counted: a counted kernel must run alone, and earlier work was still on the GPU "
        "after 1 s. Counting goes on when that work has ended.");

MESSAGE(info, uncounted_spread,
        "with replay = never, these counters take {} launches of one kernel and shape, and only "
        "the last of them has the values. A kernel that is launched less often gets none.");

MESSAGE(warning, uncounted_shapes,
        "kernels have been launched in {} shapes, and further shapes are not counted. Narrow "
        "[counters] kernels, or choose launches by a budget.");

MESSAGE(error, graph_node_failed,
        "a graph was being run node by node to count it, and one could not be launched ({}), so "
        "the graph's launch fails. If it does not fail without counters, leave its kernels out of "
        "[counters] kernels.");

MESSAGE(warning, sampling_with_counters,
        "[sampling] is off, because the GPU cannot count by time and by launch at once. Leave "
        "[counters] metrics empty, and [source] lines off, to sample.");

MESSAGE(warning, uncounted_mismatch,
        "the GPU counted {} kernels where {} were launched, so their counters are left out rather "
        "than given to the wrong ones. Narrow [counters] kernels to keep the others.");

MESSAGE(warning, uncounted_unread,
        "some launches are logged without their counters: those can only be read on an idle GPU, "
        "and it stayed busy. Those that were replayed have no time either. Leave long kernels out "
        "with [counters] kernels.");

MESSAGE(warning, replayed_times_lost,
        "the launches whose counters were lost have no times either, since a replayed launch is "
        "timed by its counters. With [counters] replay = never and launches = all or first N, "
        "times are kept, unless the CUPTI is 13.2 or later or [trace] graphs = whole.");

}  // namespace gpuprofile::messages
