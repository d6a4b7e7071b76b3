// A place for the temporary files of a run, which must not depend on TMPDIR being right.
#pragma once

#include <optional>
#include <string>

namespace gpuprofile::tool {

/// The first of TMPDIR, /tmp, /var/tmp and /dev/shm that takes a file, as an absolute path.
/// Batch jobs often inherit a TMPDIR that exists only on the node that they were submitted from.
std::optional<std::string> usable_temporary_folder();

/// For a message, when there is none.
inline constexpr auto no_usable_folder = "none of TMPDIR, /tmp, /var/tmp and /dev/shm takes a file";

}  // namespace gpuprofile::tool
