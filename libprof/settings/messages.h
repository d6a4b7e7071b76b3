// What the library says about variables and config files. Most start with the place of the mistake.
#pragma once

#include "record/message.h"

namespace gpuprofile::messages {

MESSAGE(warning, unknown_variable, "{} is not a setting and is ignored; did you mean {}?");
MESSAGE(warning, unknown_section,
        "{}: no section [{}], so its keys are ignored; did you mean [{}]?");
MESSAGE(warning, unknown_key, R"({}: no key "{}" in [{}]; did you mean "{}"?)");
MESSAGE(warning, misplaced_key, R"({}: "{}" is ignored here; did you mean "{}" under [{}]?)");
MESSAGE(
    warning, repeated_key,
    R"({}: "{}" replaces its value from {}. Set a key once; a list goes on over indented lines.)");
MESSAGE(warning, bad_value, R"({}: {} cannot be "{}", which is ignored; {})");
MESSAGE(warning, bad_config_line,
        R"({}: "{}" is ignored; expected [section], key = value, or an indented part of a list.)");
MESSAGE(warning, bad_section_line, R"({}: "{}" is read as [{}]; write just that.)");
MESSAGE(
    warning, table_needs_launches,
    "a table has a row for each launch, so {} is ignored. It takes GPU_PROFILE=1 and JSON Lines.");
MESSAGE(warning, config_unreadable, "cannot read the config {}: {}. It is ignored.");
MESSAGE(warning, config_not_found,
        R"({}: "{}" is neither a file nor a preset, and is ignored; did you mean "{}"?)");
MESSAGE(warning, config_not_owned,
        "{} is ignored because it belongs to another user. To use it, set GPU_PROFILE_CONFIG={}.");
MESSAGE(warning, config_too_large,
        "{} is ignored because it is larger than a config may be (256 KiB). Is it the right file?");
MESSAGE(warning, config_not_text,
        "{} is ignored because it is not UTF-8 text. If it is a config, save it as UTF-8.");
MESSAGE(warning, not_a_config,
        "{} is ignored because it has neither a [section] nor a counter or option on each line. Is "
        "it the right file?");
MESSAGE(warning, too_many_mistakes,
        "{} has {} more mistakes, which are not shown. Is it the right file?");

}  // namespace gpuprofile::messages
