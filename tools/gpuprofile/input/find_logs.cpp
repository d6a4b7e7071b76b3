#include "input/find_logs.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "cli/output.h"
#include "input/folder_listing.h"
#include "input/readers/near_misses.h"
#include "input/readers/read_log.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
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
      "not reading {}: a table or a trace may repeat the logs beside it. Name it to have it read.",
      some_of(tables)));
}

/// A folder with no log may hold what its owner takes for one.
void refuse_other_profilers_file(const fs::path& folder, Depth depth) try {
  const auto is_one = [](const std::string& path) {
    std::error_code vanished;
    return is_named_like_a_known_binary(path) && fs::is_regular_file(path, vanished);
  };
  for (const fs::path& path : list_folder(folder, depth, is_one).files)
    refuse_known_binary(path.lexically_normal(), LineSource(path).head());
} catch (const ReadError& error) {
  throw Refusal(error.what());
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
  refuse_other_profilers_file(".", Depth::top);
  throw Refusal(
      "there is no log in this folder. Name a file or a folder, or make a log with "
      "`gpuprofile run -- PROGRAM`.");
}

}  // namespace

Operands logs_operands() {
  return {.name = "LOGS",
          .help = "Files, folders, or - for stdin. With none, the newest log in this folder"};
}

std::string path_of_operand(const std::string& operand) {
  return operand == "-" ? std::string(stdin_path) : operand;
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
  for (const std::string& written : operands) {
    const std::string operand = path_of_operand(written);
    if (std::error_code told_when_read; !fs::is_directory(operand, told_when_read)) {
      add({.path = operand});
      continue;
    }
    const std::vector<FoundLog> inside = logs_below(operand);
    if (inside.empty()) {
      refuse_other_profilers_file(operand, Depth::all);
      throw Refusal(
          formatted("no file in {} is named like a log (*.jsonl, *.json, *.csv, *.log) and can "
                    "be listed. Name the files themselves.",
                    operand));
    }
    for (const FoundLog& log : inside) add(log);
    folders.push_back(operand);
  }
  for (const std::string& folder : folders) mention_unread_tables(folder, seen);
  return logs;
}

}  // namespace gpuprofile::tool
