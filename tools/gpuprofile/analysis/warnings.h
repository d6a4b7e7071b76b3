// The warnings and errors that the library wrote into the logs.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>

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

  void add(ProcessId /*process*/, const Note& note) {
    if (note.level == Level::info) return;
    ++counts_[{.level = word_for(note.level), .code = note.code, .text = note.text}];
    // Dropping the last in sorted order keeps the same ones whatever the order of the lines.
    if (counts_.size() > max_distinct) counts_.erase(std::prev(counts_.end()));
  }

  /// How often each was written: the ranks of a job tend to say the same.
  const std::map<Warning, int64_t>& counts() const { return counts_; }

 private:
  std::map<Warning, int64_t> counts_;
};

}  // namespace gpuprofile::tool
