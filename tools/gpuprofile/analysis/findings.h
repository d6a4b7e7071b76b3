// What a reader of the report should act on.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/study.h"

namespace gpuprofile::tool {

struct ThreadFrames {
  /// Empty if the log does not give its id.
  OptionalInt thread;
  /// Innermost first.
  std::vector<CodeLine> frames;
  bool operator==(const ThreadFrames&) const = default;
};

struct Finding {
  /// Filled in from the table of rules.
  std::string_view code;
  /// The evidence, and one thing to try.
  std::string text;
  /// A few words for where there is no room for the text, if the code does not say enough.
  std::string_view gist;
  /// How much time acting on it could save. Empty for a failure, which comes before any saving.
  std::optional<Total> at_stake_ns;
  OptionalInt rank;
  /// If it is about several: all of them, of which `rank` is the first to be affected.
  std::vector<int64_t> ranks;
  /// For a straggler: "gpu" or "host".
  std::string_view cause;
  std::string kernel;
  std::string job;
  /// The line that the text names first.
  std::optional<Place> where;
  /// One typical instance.
  std::optional<Instance> example;
  /// The code of the finding of which this one is only a consequence.
  std::string_view follows_from;
  /// For a hang or a fault: the stack that leads to `where`, innermost first.
  std::vector<CodeLine> stack;
  /// Where the process's threads were then. Those that run the user's code come first.
  std::vector<ThreadFrames> threads;
};

/// Failures first, in the order of their rules, and then by the time at stake.
std::vector<Finding> findings_of(const Study& study);

}  // namespace gpuprofile::tool
