// What the user is told about PM sampling.
#pragma once

#include "record/message.h"

namespace gpuprofile::messages {

MESSAGE(warning, no_device_sampled,
        "the program used none of the [counters] devices, so there are no samples. The log gives "
        "each launch's device.");

MESSAGE(warning, too_short_to_sample,
        "the program ended before the GPU had taken a sample, so there are none. Shorten "
        "[sampling] interval, or let it run longer.");

MESSAGE(warning, samples_lost,
        "some samples were lost because they could not be read in time, so the sample lines have "
        "gaps. Lengthen [sampling] interval, up to 1ms.");

}  // namespace gpuprofile::messages
