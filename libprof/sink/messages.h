// What the library says about the log's file.
#pragma once

#include "record/message.h"

namespace gpuprofile::messages {

MESSAGE(
    warning, log_name_unknown_code,
    R"("{}" in the log's name is kept as it is; the codes are %h %p %r %j %u %t %D %q{VAR} %%.)");
MESSAGE(
    warning, log_name_unset_variable,
    "the log's name uses the variable {}, which is not set, so its name stands in for its value.");
MESSAGE(warning, log_name_taken,
        "{} {}, so this process logs to {}. With %p in the name, each process gets its own.");
MESSAGE(error, log_unwritable,
        "cannot write the log {}: {}. The program runs on, and writing resumes if it can. "
        "GPU_PROFILE_LOG sets another place.");
MESSAGE(warning, log_restarted,
        "{} was removed or changed while it was being written; what follows goes to {}.");
MESSAGE(
    warning, log_overflow,
    "the log is not being written as fast as it grows, so launches and ranges are being dropped; "
    "its last line counts them. Use a faster disk, a name ending .zst, or [trace] kernels.");
MESSAGE(info, log_resumed, "the log is being written again. {} records have been dropped so far.");
MESSAGE(warning, index_unwritable, "cannot add this log to the index {}: {}.");
MESSAGE(warning, table_lacks_summaries,
        "a table has no place for summaries, so later launches are left out. Log JSON Lines, or "
        "give the table more room.");
MESSAGE(warning, table_incomplete,
        "{} records were lost, which a table has no line to say. Its totals are too low.");
MESSAGE(warning, scratch_unwritable,
        "cannot write to the scratch folder {}: {}. The log goes straight to {}.");
MESSAGE(warning, not_gathered,
        "the log stays in {}, since it could not be moved to its place: {}. To move it later, run "
        "`gpuprofile gather {}` on this host.");

MESSAGE(warning, log_full,
        "the log has reached [log] max_size ({} bytes), so from here on it holds summaries, whose "
        "totals stay exact. For more detail, raise the limit or give the log a name that ends in "
        ".zst.");

MESSAGE(warning, disk_low,
        "the log has used its share of the disk ({} bytes), as most of the free space is left to "
        "the program. From here on it holds summaries, whose totals stay exact. For more detail, "
        "log to a disk with more room, or give the log a name that ends in .zst.");

MESSAGE(warning, log_unfinished,
        "the log's disk did not answer in time as the program ended, so the log looks cut off. "
        "Check that disk, or log to a local one.");

}  // namespace gpuprofile::messages
