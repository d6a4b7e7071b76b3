// Reads a run's logs as often as it takes: to find the part that was asked for, for that part, and
// for its steady loop.
#pragma once

#include <functional>
#include <memory>

#include "analysis/study.h"
#include "cli/command.h"
#include "input/read_logs.h"

namespace gpuprofile::tool {

/// --from, --to and --steps.
std::vector<Option> choice_options();
/// Throws Refusal.
Choice choice_in(const Arguments& arguments);

class RunReader {
 public:
  using Filter = std::function<bool(std::string_view proc, const Record&)>;
  using Observer = std::function<void(const Ids&, const Record&)>;

  /// Throws Refusal if the run does not have the steps that are asked for.
  explicit RunReader(std::vector<FoundLog> logs, const Choice& choice = {});

  /// It keeps everything if nothing was asked for.
  const TimeCut& cut() const { return cut_; }
  /// All records, whatever the cut.
  Reading read(const SharedSink& sink);

  // These two read only what the cut and `keeps` leave.
  /// It finishes `profile`, unless no file could be read.
  Reading read(Profile& profile, const Filter& keeps = {}, const Observer& observer = {});
  /// Given a `study.whole` that is finished.
  void read_steady(Study& study, const Filter& keeps = {});

 private:
  Reading read_through(TimeCut& cut, Profile& profile, const Filter& keeps,
                       const Observer& observer);

  std::vector<FoundLog> logs_;
  Choice choice_;
  /// Only if a part was asked for.
  std::unique_ptr<Profile> uncut_;
  TimeCut cut_;
  std::optional<Reading> first_;
};

}  // namespace gpuprofile::tool
