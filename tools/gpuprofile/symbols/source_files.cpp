#include "symbols/source_files.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "base/source_lines.h"
#include "base/text.h"

namespace gpuprofile::tool {
namespace {

/// A log can name anything, and opening a pipe would block. Unlike the time of its last write, a
/// file's ctime cannot be set back, so it also shows an older version that was put in its place.
std::string read_if_older(const std::string& path, Total time_ns) {
  constexpr Total ns_per_second = 1'000'000'000;
  struct stat status{};
  if (!path.starts_with('/') || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      std::cmp_greater(status.st_size, max_source_bytes) ||
      (status.st_ctim.tv_sec * ns_per_second) + status.st_ctim.tv_nsec >= time_ns)
    return "";
  std::string text(status.st_size, '\0');
  std::ifstream file(path, std::ios::binary);
  return file.read(text.data(), status.st_size) ? text : "";
}

bool defines(std::string_view line, std::string_view name) {
  for (const std::string_view keyword : {"def ", "async def ", "class "}) {
    if (!line.starts_with(keyword)) continue;
    const std::string_view rest = trim(line.substr(keyword.size()));
    return rest.substr(0, rest.find_first_of("([: ")) == name;
  }
  return false;
}

}  // namespace

SourceFiles::SourceFiles(const Processes& processes) {
  for (const ProcessSummary& each : processes.all()) {
    if (!each.process.epoch_ns || !each.process.start_ns) {
      first_start_ns_.reset();
      return;
    }
    const Total start_ns = Total{*each.process.epoch_ns} + *each.process.start_ns;
    first_start_ns_ = std::min(first_start_ns_.value_or(start_ns), start_ns);
  }
}

const std::vector<std::string>& SourceFiles::lines_in(std::string_view path) {
  // A process's start is known only to a tick of the kernel's clock.
  constexpr Total slack_ns = 20'000'000;
  constexpr size_t most_kept_bytes = size_t{16} << 20;
  if (const auto found = files_.find(path); found != files_.end()) return found->second;
  if (kept_bytes_ > most_kept_bytes) {
    files_.clear();
    kept_bytes_ = 0;
  }
  std::string text = read_if_older(std::string(path), *first_start_ns_ + slack_ns);
  // Whoever names a folder of copies vouches for them. A notebook's cells have no other file.
  if (const char* copies = std::getenv("GPU_PROFILE_SOURCES");
      text.empty() && copies != nullptr && *copies != '\0')
    text = read_if_older(std::string(copies).append("/").append(path), INT64_MAX);
  const auto& lines = entry(files_, path) = source_lines_in(text);
  kept_bytes_ += text.size() + (lines.size() * sizeof(std::string));
  return lines;
}

std::string SourceFiles::text_of(const CodeLine& line) {
  // A native program may have been built long before it ran, from a file that has changed since.
  if (line.kind != FrameKind::python || !first_start_ns_) return "";
  const std::vector<std::string>& lines = lines_in(line.file);
  if (line.line < 1 || line.line > std::ssize(lines)) return "";
  // The log may come from another machine, whose file of that name is a different one.
  const std::string_view name = line.function.substr(line.function.rfind('.') + 1);
  const bool is_in_place =
      name.starts_with('<') ||
      std::any_of(lines.begin(), lines.begin() + line.line,
                  [&](const std::string& text) { return defines(text, name); });
  return is_in_place ? lines[line.line - 1] : "";
}

}  // namespace gpuprofile::tool
