// The environment and the config files, as one immutable value.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/glob.h"
#include "record/records.h"
#include "settings/counter_settings.h"
#include "settings/legacy_columns.h"

namespace gpuprofile {

inline constexpr std::string_view default_log_name = "gpu_profile_%h_%p.jsonl";

WORD_ENUM(Detail, launches, summary)
WORD_ENUM(GraphDetail, nodes, whole, sampled)

struct LogSettings {
  std::string path{default_log_name};
  Duration flush = std::chrono::milliseconds(200);
  Detail detail = Detail::launches;
  /// What one `summary` line covers.
  Duration interval = std::chrono::seconds(10);
  int64_t max_bytes = int64_t{2} << 30U;
  mode_t mode = 0600;
  bool arguments = true;
  bool quiet = false;
  /// How long an exit waits for work that is still on the GPU.
  Duration exit_wait = std::chrono::seconds(5);
  /// A file to which each process adds a line: its id, a space, and its log's absolute path.
  std::string index;
  /// A local folder that holds the log until the process ends.
  std::string scratch;

  /// The old profiler's log, because its variables switched profiling on.
  bool legacy = false;
  bool csv = false;
  legacy::Columns legacy_columns = legacy::default_columns;
  /// The counters that a table has columns for.
  std::vector<std::string> counters;

  bool is_table() const { return legacy || csv; }
  std::string_view default_name() const {
    if (legacy) return "cuda_profile_%d.log";
    return csv ? "gpu_profile_%h_%p.csv" : default_log_name;
  }

  bool operator==(const LogSettings&) const = default;
};

struct TraceSettings {
  KernelFilter kernels;
  /// How long after CUDA starts tracing does. Empty: when it is asked to.
  std::optional<Duration> start = Duration::zero();
  /// The longest that a window stays open. Empty: until it is closed.
  std::optional<Duration> duration;
  /// A glob. If there is one, tracing is on only while an NVTX range with such a name is open.
  std::string range;
  GraphDetail graphs = GraphDetail::nodes;
  /// Below 1, only a sample of launches is timed.
  double sample = 1;
  bool copies = true;
  bool calls = true;
  /// A kernel's stack is taken at its first launch, and then at every one of this many.
  /// With 0, no stack of any kind is.
  int64_t stack_every = INT64_MAX;
  bool health = true;
  bool migrations = false;

  bool asks_for_sampling() const { return sample < 1 || graphs == GraphDetail::sampled; }
  /// The share of the program's time that timing a sample may cost.
  double sampling_budget() const {
    constexpr double of_sampled_graphs = 0.05;
    return (sample < 1 ? sample : of_sampled_graphs) / 10;
  }
};

struct LegacySettings {
  /// The config was the old profiler's list of words.
  bool config = false;
};

struct Settings {
  LogSettings log;
  TraceSettings trace;
  CounterSettings counters;
  LegacySettings legacy;
  /// GPU_PROFILE_CUPTI.
  std::string cupti;
  /// Every key that was set, as "section.key" and value, for the log's `process` line.
  std::vector<std::pair<std::string, std::string>> chosen;
  /// One for each mistake in a config or a variable. The rest still applies.
  std::vector<Note> notes;

  /// Lines for only a sample of launches would make the rest of the time look idle.
  bool logs_each_launch() const {
    return log.detail == Detail::launches && !trace.asks_for_sampling();
  }
};

using Environment = std::map<std::string, std::string, std::less<>>;
Environment current_environment();

// These two allocate nothing and read no file.
/// What GPU_PROFILE, or an older name for it, says. Empty if none is set.
std::optional<bool> users_switch();
/// Without that, a site may have switched profiling on.
bool profiling_is_on();

/// The folder above the one that holds this library or program.
std::string install_prefix();

/// Defaults, then the site's file under `prefix`, the user's file, and the variables. If only the
/// site has asked for a profile, the `site` preset comes before the site's file.
Settings load_settings(const Environment& environment, const std::string& prefix);

/// The files and presets in a list such as "memory,stalls".
std::vector<std::string> config_names_in(std::string_view list);

/// Defaults and one config, given by its path or as a preset's name.
Settings load_config(const std::string& name, const std::string& prefix);

/// The configs that are installed under `prefix`, in alphabetical order.
std::vector<std::string> preset_names(const std::string& prefix);

}  // namespace gpuprofile
