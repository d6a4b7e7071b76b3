// What the user is told about counters' names and expressions.
#pragma once

#include "record/message.h"

namespace gpuprofile::messages {

// These say what is wrong with one entry of the list; `counter_left_out` passes them on.

MESSAGE(warning, unknown_counter, R"(no counter "{}" on {}; did you mean "{}"?)");

inline constexpr Message unknown_counter_unlike_any{
    Level::warning, "unknown_counter",
    R"(no counter "{}" on {}; `gpuprofile metrics` lists them.)"};

inline constexpr Message counter_is_preset{
    Level::warning, "unknown_counter",
    R"("{}" is a preset, not a counter: choose it with `run --config` or GPU_PROFILE_CONFIG.)"};

inline constexpr Message counter_is_of_launch{
    Level::warning, "unknown_counter",
    R"("{}" is no counter. Each kernel's line has its grid, block, regs, smem_static, )"
    "smem_dynamic and occupancy anyway."};

MESSAGE(warning, counter_has_no_equivalent,
        R"("{}" has no equivalent on today's GPUs; the nearest is "{}".)");

MESSAGE(
    warning, counter_needs_form,
    R"("{}" needs an ending that says how to total it, as in "{}". Its endings begin with: {}.)");

MESSAGE(warning, counter_not_on_chip,
        R"("{}" has no equivalent on {}, which lacks "{}"; the nearest is "{}".)");

MESSAGE(warning, counter_not_for_launches,
        R"("{}" cannot be counted for one launch on {}; `gpuprofile metrics` lists what can.)");

MESSAGE(
    warning, counter_needs_own_run,
    R"("{}" counts a link's traffic, which {} cannot do beside other counters. Give the links a )"
    "run of their own.");

MESSAGE(warning, bad_definition, R"(cannot use "{}", as defined at {}: {}.)");

MESSAGE(warning, bad_expression, R"(cannot read "{}" as a counter or as arithmetic: {}.)");

MESSAGE(warning, counter_left_out, "{}: {} {}");

MESSAGE(
    warning, too_many_counters,
    "{}: a run takes at most {} counters, so the list is cut here. Split it over several runs.");

}  // namespace gpuprofile::messages
