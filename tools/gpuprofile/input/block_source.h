// Cuts a command's logs into blocks of lines, which can be parsed on different cores.
#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <memory>
#include <span>

#include "input/find_logs.h"
#include "input/integrity/log_merger.h"
#include "input/readers/jsonl_owners.h"
#include "input/readers/line_source.h"
#include "model/pipeline.h"

namespace gpuprofile::tool {

struct OpenLog {
  explicit OpenLog(const FoundLog& log) : found(log), owners(log.path), source(log.path) {
    if (!problem.empty()) return;
    try {
      const std::string_view head = lines.emplace(log.path, std::nullopt, log.copy.get()).head();
      head_hash = std::hash<std::string_view>()(head.substr(0, read_limits::head_bytes));
      is_jsonl = jsonl::recognises(head);
    } catch (const ReadError& error) {
      problem = error.what();
    }
  }

  const FoundLog& found;
  std::optional<LineSource> lines;
  /// Why it could not be opened, or not read to its end.
  std::string problem = found.problem;
  bool is_jsonl = false;
  size_t head_hash = 0;

  // Only the stage that checks the records changes these.
  alignas(cache_line_bytes) jsonl::Owners owners;
  LogMerger::Source source;
  int64_t skipped_lines = 0;
  std::atomic<bool> abandoned = false;
};

struct Block {
  /// Null after the last log.
  std::shared_ptr<OpenLog> log;
  /// A log's last block has no text. That is the only one of a log that is not in JSON Lines.
  std::string text;
};

class BlockSource {
 public:
  explicit BlockSource(std::span<const FoundLog> logs) : unopened_(logs) {}

  void next(Block& block) {
    if (!current_) open_next();
    block.log = current_;
    if (!current_) return;
    try {
      if (current_->is_jsonl && !current_->abandoned && current_->lines->next(block.text)) return;
    } catch (const ReadError& error) {
      current_->problem = error.what();
    }
    block.text.clear();
    current_.reset();
  }

 private:
  // A cluster's file system is slow to open a file, so a few are opened ahead.
  void open_next() {
    const auto open = [](const FoundLog* log) { return std::make_shared<OpenLog>(*log); };
    // Where no thread can be had, `deferred` leaves the work to this one.
    const auto policy = std::launch::deferred | (at_once_ > 1 ? std::launch::async : std::launch{});
    for (; !unopened_.empty() && opening_.size() < at_once_; unopened_ = unopened_.subspan(1))
      opening_.push_back(std::async(policy, open, unopened_.data()));
    if (opening_.empty()) return;
    current_ = opening_.front().get();
    opening_.pop_front();
  }

  std::span<const FoundLog> unopened_;
  size_t at_once_ = std::min<size_t>(usable_cores(), 4);
  std::deque<std::future<std::shared_ptr<OpenLog>>> opening_;
  std::shared_ptr<OpenLog> current_;
};

}  // namespace gpuprofile::tool
