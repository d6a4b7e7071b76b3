// What a disk has free, and what logs take on it. Like any call to a dead file server, these may
// never return.
#pragma once

#include <cstdint>
#include <string>

#include "record/records.h"

namespace gpuprofile {

/// What the file system of a descriptor or a path has free for this user. Empty where it does not
/// say.
OptionalInt free_bytes_at(int fd);
/// The path is absolute, and need not exist yet.
OptionalInt free_bytes_at(std::string path);

/// The size of the other logs in this log's folder that were written to in the last minute, and so
/// are likely to be the same job's. The path is absolute.
int64_t bytes_of_fresh_logs_beside(const std::string& path);

}  // namespace gpuprofile
