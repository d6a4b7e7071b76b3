// What the user asked for in the way of hardware counters.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/glob.h"

namespace gpuprofile {

/// A word that the user wrote, and where.
struct Written {
  std::string text;
  /// Such as "gpu_profile.ini:4" or "GPU_PROFILE_METRICS".
  std::string origin;
  /// For a counter's name that ended in "?": a chip need not have it.
  bool is_optional = false;
};

/// A line of [define]: a counter of the user's own.
struct Definition {
  std::string name;
  /// Not yet checked.
  Written expression;
};

/// Which of a kernel's launches are counted.
struct LaunchChoice {
  enum class Rule : uint8_t { all, first, every, budget };

  Rule rule = Rule::all;
  /// The N of `first` and `every`.
  int64_t count = 0;
  /// A budget's share of wall time.
  double share = 0;
};

/// PC sampling.
struct SourceSettings {
  bool lines = false;
  /// Empty: as for counters.
  std::optional<KernelFilter> kernels;
  std::optional<LaunchChoice> launches;
  /// The file or variable that set `launches`.
  std::string launches_from;
  /// A power of two.
  int64_t period_cycles = 16384;
};

struct CounterSettings {
  std::vector<Written> metrics;
  /// No two names differ only in letter case. One is collected only if `metrics` uses it.
  std::vector<Definition> definitions;
  /// The options of the config that `metrics` came from, since a wrong name may be one misspelt.
  std::vector<std::string> other_words;
  KernelFilter kernels;
  /// Empty: all.
  std::vector<int64_t> devices;
  LaunchChoice launches;
  /// False: several passes are spread over repeated launches.
  bool replay = true;
  /// The time that one `sample` line covers. Empty: there are none.
  std::optional<Duration> sampling_interval;
  SourceSettings source;

  bool any_for_launches() const { return !metrics.empty() || source.lines; }
  bool any() const { return any_for_launches() || sampling_interval; }
  bool wants_device(int64_t device) const {
    return devices.empty() || std::count(devices.begin(), devices.end(), device) > 0;
  }
};

}  // namespace gpuprofile
