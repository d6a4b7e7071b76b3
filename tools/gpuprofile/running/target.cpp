#include "running/target.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <vector>

#include "base/proc_status.h"
#include "base/text.h"
#include "cli/command.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

constexpr std::string_view collector_thread = "gpuprofile";
constexpr size_t most_listed = 16;

/// The processes in /proc, or the threads in a process's folder there.
std::vector<pid_t> ids_in(const std::string& folder) {
  std::vector<pid_t> ids;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(folder, gone), end; !gone && entry != end;
       entry.increment(gone)) {
    if (const auto id = parse_natural(entry->path().filename().native())) {
      ids.push_back(static_cast<pid_t>(*id));
    }
  }
  return ids;
}

std::optional<Target> describe(int64_t id) {
  Target target;
  std::ifstream status(formatted("/proc/{}/status", id));
  for (std::string key; status >> key; status.ignore(INT32_MAX, '\n')) {
    if (key == "Tgid:") status >> target.pid;
    if (key == "Uid:" && status >> target.owner) break;
  }
  const auto process = read_proc_status(formatted("/proc/{}", target.pid));
  if (!status || !process) return std::nullopt;
  target.name = process->name;
  return target;
}

}  // namespace

std::string Target::title() const { return formatted("process {} ({})", pid, name); }

Target find_target(const std::string& pid) {
  const auto id = parse_natural(trim(pid));
  if (!id) throw Refusal(formatted(R"("{}" is not a process id, such as 4242.)", excerpt(pid)));
  if (const auto target = describe(*id)) return *target;
  throw Refusal(formatted(
      "there is no process {} on this machine. Run this on the node where the job runs.", *id));
}

bool is_profiled(pid_t pid) {
  const std::string threads = formatted("/proc/{}/task/", pid);
  return std::ranges::any_of(ids_in(threads), [&](pid_t id) {
    const auto thread = read_proc_status(threads + std::to_string(id));
    // The main thread of `gpuprofile run` has the same name.
    return id != pid && thread && thread->name == collector_thread;
  });
}

void require_profiled(const Target& target) {
  if (is_profiled(target.pid)) return;
  throw Refusal(
      formatted("{} is not being profiled: it has not started CUDA, or did so without "
                "GPU_PROFILE=1 and the library, which cannot be added later. {}",
                target.title(), list_profiled(target.owner)));
}

std::string list_profiled(uid_t user) {
  std::string list;
  size_t count = 0;
  for (const pid_t pid : ids_in("/proc")) {
    const auto target = describe(pid);
    if (!target || (user != 0 && target->owner != user) || !is_profiled(pid)) continue;
    if (++count <= most_listed)
      list += formatted("{}{} ({})", count > 1 ? ", " : "", pid, target->name);
  }
  if (count > most_listed) list += formatted(" and {} more", count - most_listed);
  return count == 0 ? "None is being profiled now." : formatted("Being profiled now: {}.", list);
}

}  // namespace gpuprofile::tool
