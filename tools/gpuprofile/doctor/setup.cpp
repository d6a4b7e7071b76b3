// The checks of how gpuprofile is set up. None needs a GPU.
#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/text.h"
#include "cli/command.h"
#include "doctor/checks.h"
#include "running/loading.h"
#include "settings/identity.h"
#include "settings/values.h"
#include "settings/variables.h"
#include "sink/log_name.h"
#include "text/formatted.h"
#include "text/units.h"

namespace gpuprofile::tool::doctor {
namespace {

namespace fs = std::filesystem;

constexpr auto use_env = R"-(Run `eval "$(gpuprofile env)"` in this shell.)-";
constexpr auto move_log = "Name another place in GPU_PROFILE_LOG, or in [log] path.";

/// Why the driver would pass over this library, which it does in silence. Empty if it would not.
std::string why_unloadable(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  return library != nullptr && dlsym(library, "InitializeInjection") != nullptr ? "" : dlerror();
}

/// What is wrong with a variable that should name the library, as the end of a sentence.
std::string fault_of(const Environment& environment, const char* variable) {
  const auto found = environment.find(variable);
  if (found == environment.end() || found->second.empty()) return "is not set";
  const std::string& path = found->second;
  if (!path.ends_with("libgpuprofile.so")) return formatted("names another tool ({})", path);
  const std::string why = why_unloadable(path);
  return why.empty() ? "" : formatted("names a library that cannot be loaded ({})", why);
}

/// The error of writing a byte to a new file there, or 0. The file is removed again.
int try_writing_in(const fs::path& folder) {
  std::string name = folder / ".gpuprofile-doctor-XXXXXX";
  const int file = mkstemp(name.data());
  if (file < 0) return errno;
  const int error = write(file, "\n", 1) == 1 && fsync(file) == 0 ? 0 : errno;
  close(file);
  unlink(name.c_str());
  return error;
}

Result judge_folder(const fs::path& folder, const LogSettings& log) {
  if (const int error = try_writing_in(folder)) {
    return {Verdict::failed,
            formatted("Cannot write in {}: {}.", folder.native(), error_text(error)), move_log};
  }
  std::error_code unknown;
  const uintmax_t free_bytes = fs::space(folder, unknown).available;
  Result result{.text = formatted("{} can be written", log.path), .facts = {{"folder", folder}}};
  if (!unknown) {
    result.text += formatted(": {} has {} free", folder.native(), bytes_text(free_bytes));
    result.facts["free_bytes"] = std::to_string(free_bytes);
  }
  result.text += ".";
  if (std::cmp_less(free_bytes, log.max_bytes)) {
    result.verdict = Verdict::warning;
    result.remedy = formatted("A log may grow to {}. Lower [log] max_size, or free some space.",
                              bytes_text(log.max_bytes));
  }
  return result;
}

}  // namespace

void check_library(const Subject& /*subject*/, const Say& say) {
  try {
    const std::string path = library_path();
    if (const std::string why = why_unloadable(path); !why.empty()) {
      return say({Verdict::failed, formatted("It cannot be loaded: {}.", why),
                  "Install gpuprofile again, from a build for this machine."});
    }
    say({.text = formatted("{}, version {}", path, GPUPROFILE_VERSION),
         .facts = {{"path", path}, {"version", GPUPROFILE_VERSION}}});
  } catch (const Refusal& refusal) {
    say(result_of({.text = refusal.what()}, Verdict::failed));
  }
}

void check_variables(const Subject& subject, const Say& say) {
  const bool on = profiling_is_on();
  const auto chosen = first_of_families(subject.environment, "PROFILE");
  if (chosen && chosen->origin != "PROFILE" && !switch_position(chosen->text)) {
    say({Verdict::warning,
         formatted(R"({} is "{}", which leaves profiling off.)", chosen->origin, chosen->text),
         "Set it to 1, on, true or yes."});
  }

  const auto [cuda, nvtx] = injection_variables;
  const std::string fault = fault_of(subject.environment, cuda);
  if (!on && value_of(subject.environment, cuda).empty()) {
    return say({.text = "Profiling is off in this shell. `gpuprofile run` sets all it needs."});
  }
  if (!fault.empty()) {
    return say({on ? Verdict::failed : Verdict::warning,
                formatted("{} {}, so {} leaves no log.", cuda, fault,
                          on ? chosen->origin + "=" + chosen->text : "GPU_PROFILE=1"),
                use_env});
  }
  say({.text =
           formatted("The driver will load the library, and {}. ncu refuses to run while {} is "
                     "set: start it with `env -u {} -u LD_PRELOAD ncu`.",
                     on ? "profiling is on" : "GPU_PROFILE=1 switches profiling on", cuda, cuda)});
  if (const std::string no_ranges = fault_of(subject.environment, nvtx); !no_ranges.empty()) {
    say({Verdict::warning, formatted("{} {}, so no NVTX range is logged.", nvtx, no_ranges),
         use_env});
  }
}

void check_settings(const Subject& subject, const Say& say) {
  Result result;
  for (const auto& [key, value] : subject.settings.chosen) {
    result.text += formatted("{}{} = {}", result.text.empty() ? "" : "; ", key, value);
  }
  if (result.text.empty()) result.text = "All are at their defaults.";
  say(result);
  for (const Note& note : subject.settings.notes) say(result_of(note, Verdict::warning));
}

void check_log(const Subject& subject, const Say& say) {
  const LogSettings& log = subject.settings.log;
  const std::string name = expand_log_name(
      log.path, describe_process(subject.settings, subject.environment), subject.environment,
      [&](const Note& note) { say(result_of(note, Verdict::warning)); });
  std::error_code absent;
  fs::path place = fs::absolute(name, absent);
  if (fs::is_other(place, absent) || name.starts_with("/dev/std")) {
    if (access(name.c_str(), W_OK) == 0) return say({.text = name + " is a stream."});
    return say(
        {Verdict::failed, formatted("Cannot write {}: {}.", name, error_text(errno)), move_log});
  }
  // The library makes the folders that are missing.
  if (!fs::is_directory(place, absent)) place = place.parent_path();
  while (place.has_relative_path() && !fs::exists(place, absent)) place = place.parent_path();
  say(judge_folder(place.empty() ? "." : place, log));
}

}  // namespace gpuprofile::tool::doctor
