#include "top/followed_logs.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// Each holds a descriptor and a few megabytes while it is being read.
constexpr size_t most_open_logs = 8;

}  // namespace

FollowedLogs::FollowedLogs(const std::vector<std::string>& operands, RecordSink sink)
    : sink_(std::move(sink)) {
  if (operands.empty()) follow(find_logs({}).front());
  for (const std::string& written : operands) {
    const std::string operand = path_of_operand(written);
    struct stat status{};
    if (stat(operand.c_str(), &status) != 0)
      throw Refusal(formatted("cannot read {}: {}.", operand, error_text(errno)));
    if (S_ISDIR(status.st_mode)) {
      folders_.push_back(operand);
    } else if (S_ISREG(status.st_mode)) {
      follow({.path = operand});
    } else {
      throw Refusal(formatted("{} is no file or folder, so it cannot be followed.", operand));
    }
  }
}

void FollowedLogs::follow(const FoundLog& file) {
  logs_.try_emplace(std::filesystem::absolute(file.path).lexically_normal(), file);
}

void FollowedLogs::look_in_folders() {
  // Listing is dear on a cluster's file system.
  constexpr std::chrono::seconds pause(2);
  if (std::chrono::steady_clock::now() < next_look_) return;
  for (const std::string& folder : folders_) {
    try {
      for (const FoundLog& file : logs_below(folder)) follow(file);
    } catch (const Refusal&) {
      // The job has written no log yet.
    }
  }
  next_look_ = std::chrono::steady_clock::now() + pause;
}

bool FollowedLogs::read_some(Followed& followed) {
  try {
    const auto merge = [&](std::string_view proc, const Record& record) {
      if (merger_.admit(followed.source, proc, record, fingerprint_of(record))) sink_(proc, record);
    };
    return followed.log && followed.log->read_some(parser_, merge);
  } catch (const ReadError& error) {
    if (followed.named) throw;
    followed.failure = error.what();
    followed.log.reset();
    return false;
  }
}

bool FollowedLogs::catch_up(std::chrono::steady_clock::time_point deadline) {
  if (unread_.empty()) {
    look_in_folders();
    for (auto& [path, followed] : logs_) unread_.push_back(&followed);
  }
  while (!unread_.empty()) {
    Followed* next = unread_.front();
    unread_.pop_front();
    if (!read_some(*next)) continue;
    // The open logs take turns, so that the ranks of a small job catch up together.
    unread_.insert(unread_.begin() + std::min(unread_.size(), most_open_logs - 1), next);
    if (std::chrono::steady_clock::now() >= deadline) return false;
  }
  return true;
}

std::vector<std::string> FollowedLogs::problems() const {
  std::vector<std::string> sentences = merger_.mismatches();
  for (const auto& [path, followed] : logs_) {
    const std::vector<std::string> own =
        followed.log ? followed.log->problems() : std::vector{followed.failure};
    sentences.insert(sentences.end(), own.begin(), own.end());
  }
  return sentences;
}

}  // namespace gpuprofile::tool
