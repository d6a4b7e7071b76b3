// Finding the config files, and laying them over one another.
#include "settings/settings.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "base/suggest.h"
#include "base/text.h"
#include "settings/config_text.h"
#include "settings/keys.h"
#include "settings/messages.h"
#include "settings/values.h"
#include "settings/variables.h"

namespace gpuprofile {
namespace {

constexpr size_t max_config_bytes = 256 << 10;
constexpr const char* local_config = "gpu_profile.ini";

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

void apply_file(const std::string& path, Settings& settings) {
  // Opened without blocking, or a FIFO that nobody writes to would hang the program.
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  std::string text;
  const bool read =
      fd >= 0 && fcntl(fd, F_SETFL, 0) == 0 && read_up_to(fd, max_config_bytes + 1, text);
  const int error = errno;
  if (fd >= 0) close(fd);
  if (!read) {
    settings.notes.push_back(messages::config_unreadable({excerpt(path), error_text(error)}));
  } else if (text.size() > max_config_bytes) {
    settings.notes.push_back(messages::config_too_large({path}));
  } else {
    apply_config(text, path, settings);
  }
}

/// Anyone may leave a file, or a link to one, in a shared folder, and a config says where to write.
bool is_trusted(const struct stat& link) {
  const auto trusted = [](uid_t owner) { return owner == geteuid() || owner == 0; };
  struct stat file{};
  return trusted(link.st_uid) && (stat(local_config, &file) != 0 || trusted(file.st_uid));
}

bool has_local_file() {
  struct stat link{};
  return lstat(local_config, &link) == 0 && is_trusted(link);
}

void apply_local_file(Settings& settings) {
  struct stat link{};
  if (lstat(local_config, &link) != 0) {
    // A folder that we may not look into, as after `sudo -u`, holds no config of ours.
    if (errno != ENOENT && errno != EACCES)
      settings.notes.push_back(messages::config_unreadable({local_config, error_text(errno)}));
    return;
  }
  if (is_trusted(link)) {
    apply_file(local_config, settings);
  } else {
    settings.notes.push_back(messages::config_not_owned({local_config, local_config}));
  }
}

std::string preset_folder(const std::string& prefix) { return prefix + "/share/gpuprofile/"; }

void apply_file_or_preset(const Written& name, const std::string& prefix, Settings& settings) {
  struct stat status{};
  const bool is_file = stat(name.text.c_str(), &status) == 0 && !S_ISDIR(status.st_mode);
  const bool is_word = name.text.find_first_of("/.") == std::string::npos;
  const std::vector<std::string> presets = preset_names(prefix);
  if (is_file || !is_word || presets.empty()) {
    apply_file(name.text, settings);
  } else if (const std::string preset = nearest(name.text, presets);
             lower_case(preset) == lower_case(name.text)) {
    apply_file(preset_folder(prefix) + preset + ".ini", settings);
  } else {
    settings.notes.push_back(messages::config_not_found({name.origin, excerpt(name.text), preset}));
  }
}

/// Their counters add up. For any other key, the last that sets it wins.
void apply_configs(const Written& list, const std::string& prefix, Settings& settings) {
  const std::vector<std::string> names = config_names_in(list.text);
  std::vector<Written> gathered;
  for (const std::string& name : names) {
    apply_file_or_preset({name, list.origin}, prefix, settings);
    if (names.size() == 1) return;
    for (const Written& metric : settings.counters.metrics) {
      if (std::ranges::count(gathered, metric.text, &Written::text) == 0)
        gathered.push_back(metric);
    }
  }
  settings.counters.metrics = gathered;
  const auto logged = std::ranges::find(settings.chosen, "counters.metrics",
                                        [](const auto& set) { return set.first; });
  if (logged == settings.chosen.end()) return;
  logged->second.clear();
  for (const Written& metric : gathered)
    logged->second +=
        (logged->second.empty() ? "" : ", ") + metric.text + (metric.is_optional ? "?" : "");
}

/// An old script expects the old log's name and format, whatever the site's config has chosen.
void choose_legacy(const Environment& environment, LogSettings& log) {
  const auto chosen = first_of_families(environment, "PROFILE");
  log.legacy = chosen && (chosen->origin == "COMPUTE_PROFILE" || chosen->origin == "CUDA_PROFILE");
  if (!log.legacy) return;
  log.path = default_log_name;
  log.csv = false;
}

/// Whoever asks for a profile of their own wants each launch, though the site's file may not.
void restore_full_detail(Settings& settings) {
  const bool is_sampled = settings.trace.graphs == GraphDetail::sampled;
  settings.log.detail = Detail::launches;
  settings.trace.sample = 1;
  if (is_sampled) settings.trace.graphs = GraphDetail::nodes;
  std::erase_if(settings.chosen, [&](const auto& set) {
    return set.first == "log.detail" || set.first == "trace.sample" ||
           (is_sampled && set.first == "trace.graphs");
  });
}

/// A table has a row for each launch and nothing else, which rules some settings out.
void fit_to_table(Settings& settings) {
  const auto force = [&]<class T>(T& setting, T needed, std::string_view key) {
    if (std::exchange(setting, needed) != needed)
      settings.notes.push_back(messages::table_needs_launches({key}));
  };
  TraceSettings& trace = settings.trace;
  force(settings.log.detail, Detail::launches, "[log] detail");
  force(trace.sample, 1.0, "[trace] sample");
  if (settings.log.legacy || trace.graphs == GraphDetail::sampled)
    force(trace.graphs, GraphDetail::nodes, "[trace] graphs");
  force(trace.migrations, false, "[trace] migrations");
  force(settings.counters.sampling_interval, std::optional<Duration>(), "[sampling] interval");
  force(settings.counters.source.lines, false, "[source] lines");
  // These are on by default, and would be gathered for nothing.
  trace.health = false;
  trace.stack_every = 0;
  for (const Written& metric : settings.counters.metrics)
    settings.log.counters.push_back(metric.text);
}

}  // namespace

std::string install_prefix() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(local_config, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  // The loader has no name for the program itself.
  const bool is_library = object != nullptr && *object->l_name != '\0';
  std::array<char, PATH_MAX> buffer{};
  if (realpath(is_library ? object->l_name : "/proc/self/exe", buffer.data()) == nullptr) return "";
  const std::string_view file = buffer.data();
  const std::string_view folder = file.substr(0, file.rfind('/'));
  return std::string(folder.substr(0, folder.rfind('/')));
}

std::vector<std::string> preset_names(const std::string& prefix) {
  constexpr std::string_view extension = ".ini";
  std::vector<std::string> names;
  DIR* folder = opendir(preset_folder(prefix).c_str());
  if (folder == nullptr) return names;
  while (const dirent* entry = readdir(folder)) {
    const std::string_view file = entry->d_name;
    if (file.ends_with(extension))
      names.emplace_back(file.substr(0, file.size() - extension.size()));
  }
  closedir(folder);
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> config_names_in(std::string_view list) {
  constexpr ptrdiff_t most_commas = 32;
  if (std::ranges::count(list, ',') > most_commas) return {std::string(list)};
  std::vector<std::string> names;
  while (!list.empty()) {
    // A path may have commas of its own.
    size_t end = list.size();
    while (end > list.find(',') && !exists(std::string(trim(list.substr(0, end)))))
      end = list.rfind(',', end - 1);
    if (const std::string_view name = trim(list.substr(0, end)); !name.empty())
      names.emplace_back(name);
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return names;
}

Settings load_config(const std::string& name, const std::string& prefix) {
  Settings settings;
  apply_configs({name, "config"}, prefix, settings);
  return settings;
}

Settings load_settings(const Environment& given, const std::string& prefix) {
  Environment environment = given;
  const auto asked = first_of_families(environment, "PROFILE");
  const std::string site_log(value_of(environment, "GPU_PROFILE_SITE"));
  const bool only_site_asked =
      !site_log.empty() && (!asked || (asked->origin == "PROFILE" && asked->text != "1"));
  // Names such as PROFILE_LOG are then another program's.
  std::erase_if(environment, [&](const auto& variable) {
    return only_site_asked && !variable.first.starts_with("GPU_PROFILE");
  });

  Settings settings;
  const auto named = first_of_families(environment, "PROFILE_CONFIG");
  const bool has_own_config = named || has_local_file();
  const bool is_for_site = only_site_asked && !has_own_config;
  if (is_for_site) apply_file(preset_folder(prefix) + "site.ini", settings);
  if (const std::string site = prefix + "/etc/gpuprofile.ini"; exists(site)) {
    apply_file(site, settings);
  }
  choose_legacy(environment, settings.log);
  // `run` and `nvprof` set the index.
  if (has_own_config || settings.log.legacy || environment.contains("GPU_PROFILE_LOG_INDEX"))
    restore_full_detail(settings);
  if (is_for_site) {
    set_key(*find_key("log", "path"), {{site_log, "GPU_PROFILE_SITE"}}, settings);
  } else if (named) {
    apply_configs(*named, prefix, settings);
  } else {
    apply_local_file(settings);
  }
  apply_variables(environment, settings);
  LogSettings& log = settings.log;
  if (!log.legacy && is_named_csv(log.path)) log.csv = true;
  if (log.path == default_log_name) log.path = log.default_name();
  if (log.is_table()) fit_to_table(settings);
  return settings;
}

}  // namespace gpuprofile
