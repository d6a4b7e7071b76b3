// Every input format, behind one function.
#pragma once

#include <string>
#include <string_view>

#include "input/readers/line_source.h"
#include "input/readers/reading.h"

namespace gpuprofile::tool {

/// Streams a file's records to `sink`. Its format and compression are told by content. Throws
/// ReadError.
Damage read_log(const std::string& path, const RecordSink& sink);
Damage read_log(LineSource& source, const RecordSink& sink);

/// Whether the file can be opened, and starts like a log.
bool is_log(const std::string& path);

/// Whether text that is no log looks like one that was indented, or made into a JSON array.
bool looks_like_a_rewritten_log(std::string_view head);

/// Whether a file that is found in a folder should be taken for a log.
bool is_named_like_a_log(std::string_view path);

/// Whether it is a *.csv, *.log or *.json that starts like a log. One with a name of the user's own
/// may be an export of the logs beside it, so it is taken only from a folder that has no others.
bool holds_a_table(const std::string& path);

}  // namespace gpuprofile::tool
