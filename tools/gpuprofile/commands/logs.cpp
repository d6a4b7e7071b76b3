#include "commands/logs.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <future>
#include <set>
#include <utility>

#include "commands/folder_listing.h"
#include "commands/output.h"
#include "commands/progress.h"
#include "format/readers/read_log.h"
#include "text/formatted.h"

namespace gpuprofile {
namespace {

namespace fs = std::filesystem;

FolderListing logs_in(const fs::path& folder, Depth depth) {
  const FolderListing found = list_folder(folder, depth, is_named_like_a_log);
  return found.files.empty() ? list_folder(folder, depth, holds_a_table) : found;
}

/// "a.log, b.log, c.log and 7 more"
std::string some_of(const std::vector<fs::path>& paths) {
  constexpr size_t most = 3;
  std::string text;
  for (size_t i = 0; i < std::min(paths.size(), most); ++i)
    text += (i == 0 ? "" : ", ") + paths[i].lexically_normal().native();
  return paths.size() > most ? formatted("{} and {} more", text, paths.size() - most) : text;
}

void mention_older_logs(const std::string& newest) {
  const auto others = list_folder(".", Depth::top, [&](const std::string& path) {
                        return fs::path(path).filename() != newest &&
                               (is_named_like_a_log(path) || holds_a_table(path));
                      }).files;
  if (others.empty()) return;
  tell(formatted("reading only {}, and not {}. Name the files or the folder for more.", newest,
                 some_of(others)));
}

void mention_unread_tables(const std::string& folder, const std::set<fs::path>& read) {
  const auto tables = list_folder(folder, Depth::all, [&](const std::string& path) {
                        std::error_code vanished;
                        return !read.contains(fs::canonical(path, vanished)) && holds_a_table(path);
                      }).files;
  if (tables.empty()) return;
  tell(formatted(
      "not reading {}: a table may be an export of the logs beside it. Name it to have it read.",
      some_of(tables)));
}

std::string newest_log_here() {
  std::set<std::pair<fs::file_time_type, std::string>, std::greater<>> newest_first;
  for (const fs::path& path : logs_in(".", Depth::top).files) {
    std::error_code vanished;
    newest_first.emplace(fs::last_write_time(path, vanished), path.filename());
  }
  for (const auto& [time, path] : newest_first) {
    if (is_log(path)) return path;
  }
  throw Refusal(
      "there is no log in this folder. Name a file or a folder, or make a log with "
      "`gpuprofile run -- PROGRAM`.");
}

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

Operands logs_operands() {
  return {.name = "LOGS", .help = "Files or folders. With none, the newest log in this folder"};
}

Option top_option() {
  return {.name = "--top",
          .value = "N",
          .help = formatted("Rows in each table of the report (default {})", Report::default_top)};
}

std::vector<FoundLog> logs_below(const std::string& folder) {
  std::vector<FoundLog> logs;
  const auto [files, unlisted] = logs_in(folder, Depth::all);
  logs.reserve(files.size() + unlisted.size());
  for (const fs::path& path : files) logs.push_back({.path = path, .named = false});
  for (const UnlistedFolder& inner : unlisted)
    logs.push_back({.path = inner.path, .named = false, .problem = inner.problem()});
  return logs;
}

std::vector<FoundLog> find_logs(const std::vector<std::string>& operands) {
  if (operands.empty()) {
    const std::string newest = newest_log_here();
    mention_older_logs(newest);
    return {{.path = newest}};
  }

  std::vector<std::string> folders;
  std::vector<FoundLog> logs;
  std::set<fs::path> seen;
  const auto add = [&](const FoundLog& log) {
    std::error_code has_no_name;  // A pipe has none.
    const fs::path real = fs::canonical(log.path, has_no_name);
    if (seen.insert(has_no_name ? fs::path(log.path) : real).second) logs.push_back(log);
  };
  for (const std::string& operand : operands) {
    if (std::error_code told_when_read; !fs::is_directory(operand, told_when_read)) {
      add({.path = operand});
      continue;
    }
    const std::vector<FoundLog> inside = logs_below(operand);
    if (inside.empty()) {
      throw Refusal(
          formatted("no file in {} is named like a log (*.jsonl, *.csv, *.log) and can "
                    "be listed. Name the files themselves.",
                    operand));
    }
    for (const FoundLog& log : inside) add(log);
    folders.push_back(operand);
  }
  for (const std::string& folder : folders) mention_unread_tables(folder, seen);
  return logs;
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
