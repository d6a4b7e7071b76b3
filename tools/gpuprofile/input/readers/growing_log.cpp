#include "input/readers/growing_log.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

namespace gpuprofile::tool {
namespace {

std::string start_of(const std::string& path) {
  // Far enough to take in the id of the first process.
  constexpr size_t telling_bytes = 128;
  StoredBytes file(path);
  file.seek(0);
  std::string start(telling_bytes, '\0');
  start.resize(file.read(start));
  return start;
}

}  // namespace

bool GrowingLog::open_if_changed() {
  struct stat status{};
  // It has been moved or removed, and may come back.
  if (stat(path_.c_str(), &status) != 0) return false;
  const std::pair<int64_t, int64_t> modified(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  if (status.st_size == seen_.size && modified == seen_.modified_s_and_ns) return false;

  const Seen before = std::exchange(seen_, {status.st_size, modified, start_of(path_)});
  if (seen_.size < before.size || !seen_.start.starts_with(before.start)) {
    bookmark_.reset();
    half_line_.clear();
  }
  auto source = std::make_unique<LineSource>(path_, bookmark_.value_or(Bookmark{}));
  if (!bookmark_ && !has_begun(*source)) return false;
  source_ = std::move(source);
  return true;
}

/// Until a line is whole, neither compression nor format can be told.
bool GrowingLog::has_begun(LineSource& source) const {
  const std::string_view head = source.head();
  if (jsonl::recognises(head)) return true;
  if (head.find('\n') == std::string_view::npos && source.damage().warnings.empty()) return false;
  throw ReadError(path_ +
                  " is not in JSON Lines, so it cannot be followed. `gpuprofile report` reads "
                  "the other formats.");
}

void GrowingLog::close() {
  bookmark_ = source_->bookmark();
  // It may have grown while it was being read.
  seen_.size = std::max(seen_.size, bookmark_->offset);
  for (std::string& warning : source_->damage().warnings) warnings_.insert(std::move(warning));
  source_.reset();
}

bool GrowingLog::read_some(jsonl::Parser& parser, const RecordSink& sink) {
  if (!source_ && !open_if_changed()) return false;
  std::string block;
  if (!source_->next(block)) {
    close();
    return false;
  }
  block.insert(0, half_line_);

  // No part of a record is one itself, so a last line that parses lacks only its newline.
  const size_t whole = block.rfind('\n') + 1;
  std::string tail = block.substr(whole);
  const bool is_half = tail.size() <= read_limits::line_bytes && parser.parse(tail).lines.empty();
  half_line_ = is_half ? tail : "";
  block.resize(block.size() - half_line_.size());

  const jsonl::ParsedBlock& parsed = parser.parse(block);
  for (const jsonl::Line& line : parsed.lines) sink(owners_.of(line), line.record);
  skipped_lines_ += parsed.skipped;
  return true;
}

std::vector<std::string> GrowingLog::problems() const {
  std::vector<std::string> sentences(warnings_.begin(), warnings_.end());
  if (skipped_lines_ > 0)
    sentences.push_back(path_ + " has torn or foreign lines: " + std::to_string(skipped_lines_));
  return sentences;
}

}  // namespace gpuprofile::tool
