// What the user is told about PC sampling.
#pragma once

#include "record/message.h"

namespace gpuprofile::messages {

MESSAGE(warning, source_buffer_full,
        "{} gave more samples than the GPU's buffer holds, so that launch has none. Later launches "
        "are sampled every {} cycles. To begin that way, set [source] period to that number.");

MESSAGE(warning, source_unattributed,
        "CUPTI took the samples of {} for no code of the program's, so it has no lines. That "
        "happens to a kernel that ran untraced before it was first sampled, as between two uses of "
        "profile(), or to be counted. Use `gpuprofile run --config source`.");

MESSAGE(warning, source_off, "no instructions are sampled, because {}. Times are still logged.");

MESSAGE(warning, source_lines_unread,
        "some kernels get instruction offsets in place of lines, because {}.");

}  // namespace gpuprofile::messages
