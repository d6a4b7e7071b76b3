#include "input/read_logs.h"

#include <deque>
#include <future>
#include <map>
#include <utility>

#include "cli/output.h"
#include "cli/progress.h"
#include "input/integrity/log_merger.h"
#include "input/readers/read_log.h"
#include "input/user_names.h"

namespace gpuprofile::tool {
namespace {

/// Logs that are being opened, unpacked and parsed at once. Each holds a few megabytes.
constexpr size_t logs_at_once = 4;

struct Outcome {
  bool readable = true;
  Damage damage;
};
using Turn = std::shared_future<Outcome>;

/// What the threads that read share. Only the one whose turn it is uses it.
struct Intake {
  LogMerger merger;
  UserNames users;
  /// The first file to begin with each text, by the hash of that text.
  std::map<size_t, std::string> paths_by_head;
};

/// A process with no id, as in the old profiler's logs, is named after its file. In a copy of the
/// file it gets the name that it has in the original.
std::string name_in_original(std::string_view proc, std::string_view copy,
                             const std::string& original) {
  const bool is_named_after_copy =
      proc.starts_with(copy) && (proc.size() == copy.size() || proc[copy.size()] == '#');
  return is_named_after_copy ? original + std::string(proc.substr(copy.size())) : std::string(proc);
}

/// Does all that it can ahead, but passes nothing on until the log before has given its last.
Outcome read_after(Turn before, const FoundLog& log, Intake& intake) {
  const auto await_turn = [&] {
    if (before.valid()) std::exchange(before, {}).get();
  };
  Outcome outcome;
  try {
    if (!log.problem.empty()) throw ReadError(log.problem);
    LineSource lines(log.path);
    const size_t head =
        std::hash<std::string_view>()(lines.head().substr(0, read_limits::head_bytes));
    LogMerger::Source source(log.path);
    std::optional<std::string> original;
    const auto merge = [&](std::string_view proc, const Record& record) {
      if (!original) original = intake.paths_by_head.try_emplace(head, log.path).first->second;
      if (*original == log.path) return intake.merger.add(source, proc, record);
      intake.merger.add(source, name_in_original(proc, log.path, *original), record);
    };
    outcome.damage = read_log(lines, [&](std::string_view proc, const Record& record) {
      await_turn();
      const auto* process = std::get_if<Process>(&record);
      if (process == nullptr) return merge(proc, record);
      merge(proc, intake.users.named(*process, log.path));
    });
  } catch (const ReadError& error) {
    outcome = {.readable = false, .damage = {.warnings = {error.what()}}};
  }
  await_turn();
  return outcome;
}

void read_in_turns(const std::vector<FoundLog>& logs, Intake& intake, auto&& done) {
  Progress progress(logs.size());
  std::deque<Turn> turns;
  for (size_t started = 0, finished = 0; finished < logs.size(); ++finished) {
    for (; started < logs.size() && turns.size() < logs_at_once; ++started) {
      // Where no thread can be had, `deferred` leaves the work to this one.
      turns.emplace_back(std::async(std::launch::async | std::launch::deferred, read_after,
                                    turns.empty() ? Turn() : turns.back(), std::cref(logs[started]),
                                    std::ref(intake)));
    }
    done(logs[finished], turns.front().get());
    turns.pop_front();
    progress.show(finished + 1);
  }
}

}  // namespace

Reading read_logs(const std::vector<FoundLog>& logs, const RecordSink& sink) {
  Reading reading;
  Inputs& inputs = reading.inputs;
  Intake intake{.merger = LogMerger(sink)};
  read_in_turns(logs, intake, [&](const FoundLog& log, const Outcome& outcome) {
    if (outcome.readable) inputs.files.push_back(log.path);
    if (!outcome.readable && log.named) reading.status = status_refused;
    const auto& [skipped_lines, warnings] = outcome.damage;
    inputs.skipped_lines += skipped_lines;
    inputs.problems.insert(inputs.problems.end(), warnings.begin(), warnings.end());
  });
  for (std::string& mismatch : intake.merger.mismatches())
    inputs.problems.push_back(std::move(mismatch));
  for (const std::string& problem : inputs.problems) tell(problem);
  if (const std::string repeats = intake.merger.repeats(); !repeats.empty()) tell(repeats);
  if (inputs.files.empty()) reading.status = status_refused;
  return reading;
}

}  // namespace gpuprofile::tool
