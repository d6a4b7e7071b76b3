#include "capture/collector/program_threads.h"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>

#include "base/clock.h"
#include "base/proc_status.h"

namespace gpuprofile::capture {

std::set<std::string> thread_ids() {
  std::set<std::string> ids;
  DIR* tasks = opendir("/proc/self/task");
  if (tasks == nullptr) return ids;
  while (const dirent* task = readdir(tasks)) {
    if (task->d_name[0] != '.') ids.insert(task->d_name);
  }
  closedir(tasks);
  return ids;
}

OptionalInt process_start_ns() {
  const auto status = read_proc_status("/proc/self");
  timespec up{};
  if (!status || status->start_ticks == 0 || clock_gettime(CLOCK_BOOTTIME, &up) != 0) return {};
  constexpr int64_t second_ns = 1'000'000'000;
  const int64_t start_ns = status->start_ticks * (second_ns / sysconf(_SC_CLK_TCK));
  return monotonic_ns() - (up.tv_sec * second_ns + up.tv_nsec - start_ns);
}

bool only_our_threads_remain(const std::set<std::string>& cupti_threads) {
  const auto main = read_proc_status("/proc/self");
  if (!main || !main->has_ended) return false;
  const std::set<std::string> ids = thread_ids();
  const bool none = std::ranges::all_of(ids, [&](const std::string& id) {
    const auto thread = read_proc_status("/proc/self/task/" + id);
    return cupti_threads.contains(id) ||
           (thread && (thread->has_ended || thread->name.starts_with("gpuprofile")));
  });
  // A thread that started another and ended meanwhile would have been missed.
  return none && !ids.empty() && ids == thread_ids();
}

}  // namespace gpuprofile::capture
