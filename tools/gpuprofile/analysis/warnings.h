// The warnings and errors that the library wrote into the logs.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "model/processes.h"
#include "record/records.h"

namespace gpuprofile::tool {

struct Warning {
  /// As a word, so that "error" sorts first.
  std::string_view level;
  std::string code;
  std::string text;
  auto operator<=>(const Warning&) const = default;
};

class Warnings {
 public:
  static constexpr size_t max_distinct = 1000;

  void add(ProcessId process, const Note& note) {
    if (note.level == Level::info) return;
    ++written_[{.level = word_for(note.level), .code = note.code, .text = note.text}][process];
    // Dropping the last in sorted order keeps the same ones whatever the order of the lines.
    if (written_.size() > max_distinct) written_.erase(std::prev(written_.end()));
  }

  /// Once, when it is known which processes only helped. What those say is of no concern.
  void count(const Processes& processes) {
    for (const auto& [warning, writers] : std::exchange(written_, {})) {
      for (const auto& [process, times] : writers) {
        if (!processes[process].helped) counts_[warning] += times;
      }
    }
  }

  /// How often each was written: the ranks of a job tend to say the same.
  const std::map<Warning, int64_t>& counts() const { return counts_; }

 private:
  std::map<Warning, std::map<ProcessId, int64_t>> written_;
  std::map<Warning, int64_t> counts_;
};

}  // namespace gpuprofile::tool
