#include "commands/read_logs.h"

#include <deque>
#include <future>
#include <utility>

#include "commands/output.h"
#include "commands/progress.h"
#include "format/readers/read_log.h"
#include "text/formatted.h"

namespace gpuprofile {
namespace {

/// Logs that are being opened, unpacked and parsed at once. Each holds a few megabytes.
constexpr size_t logs_at_once = 4;

struct Outcome {
  bool readable = true;
  Damage damage;
};
using Turn = std::shared_future<Outcome>;

/// Does all that it can ahead, but gives `sink` nothing until the log before has given its last.
Outcome read_after(Turn before, const FoundLog& log, const RecordSink& sink) {
  const auto await_turn = [&] {
    if (before.valid()) std::exchange(before, {}).get();
  };
  Outcome outcome;
  try {
    if (!log.problem.empty()) throw ReadError(log.problem);
    outcome.damage = read_log(log.path, [&](std::string_view proc, const Record& record) {
      await_turn();
      sink(proc, record);
    });
  } catch (const ReadError& error) {
    outcome = {.readable = false, .damage = {.warnings = {error.what()}}};
  }
  await_turn();
  return outcome;
}

void read_in_turns(const std::vector<FoundLog>& logs, const RecordSink& sink, auto&& done) {
  Progress progress(logs.size());
  std::deque<Turn> turns;
  for (size_t started = 0, finished = 0; finished < logs.size(); ++finished) {
    for (; started < logs.size() && turns.size() < logs_at_once; ++started) {
      // Where no thread can be had, `deferred` leaves the work to this one.
      turns.emplace_back(std::async(std::launch::async | std::launch::deferred, read_after,
                                    turns.empty() ? Turn() : turns.back(), std::cref(logs[started]),
                                    std::cref(sink)));
    }
    done(logs[finished], turns.front().get());
    turns.pop_front();
    progress.show(finished + 1);
  }
}

}  // namespace

Option top_option() {
  return {.name = "--top",
          .value = "N",
          .help = formatted("Rows in each table of the report (default {})", Report::default_top)};
}

Reading read_logs(const std::vector<FoundLog>& logs, const RecordSink& sink) {
  Reading reading;
  Inputs& inputs = reading.inputs;
  read_in_turns(logs, sink, [&](const FoundLog& log, const Outcome& outcome) {
    if (outcome.readable) inputs.files.push_back(log.path);
    if (!outcome.readable && log.named) reading.status = status_refused;
    const auto& [skipped_lines, warnings] = outcome.damage;
    inputs.skipped_lines += skipped_lines;
    inputs.problems.insert(inputs.problems.end(), warnings.begin(), warnings.end());
  });
  for (const std::string& problem : inputs.problems) tell(problem);
  if (inputs.files.empty()) reading.status = status_refused;
  return reading;
}

}  // namespace gpuprofile
