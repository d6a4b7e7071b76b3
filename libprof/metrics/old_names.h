// The names of nvprof and of the command-line profiler before it, from config/counter-names.tsv.
#pragma once

#include <string_view>
#include <vector>

#include "base/enum_words.h"

namespace gpuprofile::metrics {

/// nvprof had `metric`s and `event`s, and the command-line profiler `counter`s. `own` names are
/// ours, and `current` ones are today's metrics.
WORD_ENUM(NameKind, metric, event, counter, own, current)

struct OldName {
  std::string_view name;
  NameKind kind{};
  /// In today's metrics and other old names. The first that a chip has all the parts of is used
  /// there. Empty if today's GPUs have no equivalent.
  std::vector<std::string_view> expressions;
  /// What to use if there is no equivalent.
  std::string_view nearest;
  std::string_view unit;
  /// Its value was seen to be right on a GPU.
  bool checked = false;
  std::string_view meaning;
};

/// By name. The table is built into the library, so the views last for ever.
std::vector<OldName> old_names();

}  // namespace gpuprofile::metrics
