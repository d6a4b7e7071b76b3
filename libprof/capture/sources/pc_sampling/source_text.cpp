#include "capture/sources/pc_sampling/source_text.h"

#include <link.h>
#include <sys/stat.h>

#include <ctime>
#include <utility>

#include "base/source_lines.h"
#include "base/text.h"
#include "capture/collector/program_threads.h"
#include "capture/epoch.h"

namespace gpuprofile::capture {
namespace {

bool predates_process(const timespec& time) {
  const Epoch now;
  const OptionalInt start_ns = process_start_ns();
  const Duration changed = std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
  return start_ns && changed.count() - now.unix_ns < *start_ns - now.monotonic_ns;
}

/// When the newest of the program and its libraries was built. If NVRTC is among them, that is now.
time_t last_build_time() {
  time_t newest = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* result) {
        const std::string_view path =
            *object->dlpi_name == '\0' ? "/proc/self/exe" : object->dlpi_name;
        time_t& latest = *static_cast<time_t*>(result);
        struct stat status{};
        if (!contains(path, "libgpuprofile") && stat(std::string(path).c_str(), &status) == 0)
          latest = std::max(latest, status.st_mtime);
        if (contains(path, "libnvrtc")) latest = std::max(latest, std::time(nullptr));
        return 0;
      },
      &newest);
  return newest;
}

bool is_as_compiled(const cubin::SourceFile& file, const struct stat& status) {
  // The assembler notes each file's size and time. An edit such as 32 to 33 keeps the size.
  const bool is_as_noted = std::cmp_equal(status.st_size, file.bytes) &&
                           std::cmp_equal(status.st_mtime, file.modified_s);
  // Triton reuses a cubin after its script has been edited, but only if the kernel's text and place
  // in it are the same.
  if (file.path.ends_with(".py")) return is_as_noted || predates_process(status.st_ctim);
  // The driver assembles a program's PTX when it runs, and may then find a file that is newer.
  return (is_as_noted || file.modified_s == 0) && status.st_mtime <= last_build_time();
}

}  // namespace

SourceText::File SourceText::read(const cubin::SourceFile& file) {
  struct stat status{};
  if (stat(file.path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      std::cmp_greater(status.st_size, max_source_bytes))
    return {.gap = SourceGap::missing};
  if (!is_as_compiled(file, status)) return {.gap = SourceGap::changed};
  return {source_lines_in(read_start_of(file.path, max_source_bytes))};
}

SourceText::Line SourceText::of(const cubin::SourcePlace& place) {
  constexpr size_t most_kept_bytes = 16U << 20U;
  if (kept_bytes_ > most_kept_bytes) {
    files_.clear();
    kept_bytes_ = 0;
  }
  const auto [found, is_new] = files_.try_emplace(place.file);
  File& file = found->second;
  if (is_new) {
    file = read(*place.file);
    for (const std::string& line : file.lines) kept_bytes_ += sizeof(std::string) + line.size();
  }
  if (place.line <= file.lines.size()) return {file.lines[place.line - 1]};
  return {.gap = file.gap == SourceGap::none ? SourceGap::missing : file.gap};
}

}  // namespace gpuprofile::capture
