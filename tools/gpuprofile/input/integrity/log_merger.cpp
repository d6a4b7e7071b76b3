#include "input/integrity/log_merger.h"

#include <utility>

#include "format/launch_row.h"
#include "record/preamble.h"
#include "text/formatted.h"

namespace gpuprofile::tool {

void KernelCount::add(const Record& record) {
  if (std::holds_alternative<Kernel>(record)) {
    ++found_;
  } else if (const auto* summary = std::get_if<Summary>(&record)) {
    if (summary->kind == OperationKind::kernel) found_ += summary->count;
  } else if (const auto* end = std::get_if<End>(&record)) {
    written_ = end->kernels;
    lost_ = end->lost;
  }
}

std::string KernelCount::mismatch() const {
  // An `end` line without the key reads as 0. Lines that the disk did not take are in both counts.
  if (written_ <= 0 || (found_ <= written_ && found_ + lost_ >= written_)) return "";
  return formatted(
      "holds {}, but its end line counts {}{}. Lines were {} after it was written, so "
      "the figures are too {}.",
      counted(found_, "kernel launch", "kernel launches"), grouped(written_),
      lost_ > 0 ? formatted(" and only {} lost", grouped(lost_)) : "",
      found_ < written_ ? "removed or damaged" : "doubled or added",
      found_ < written_ ? "low" : "high");
}

std::optional<std::string_view> LogMerger::admit(Source& source, std::string_view proc,
                                                 const Record& record, Fingerprint fingerprint) {
  const ProcessId id = id_of(proc, source);
  Merged& process = processes_[id];
  Source::LogCopy& copy = copy_in(source, id, record);
  if (const auto* line = std::get_if<Process>(&record); line != nullptr && !copy.is_table) {
    process.has_own_log = true;
    process.pid = line->pid;
  }
  const bool is_made_up = copy.is_table && !holds_any<Kernel, Copy, Memset, Graph>(record);
  if (is_made_up && process.has_own_log) return std::nullopt;

  if (copy.finder.is_repeat(fingerprint, fingerprints_)) {
    // A repeated note gives its WindowEdge again.
    if (!is_preamble(record) && !holds_any<WindowEdge>(record)) count_repeat(process, source);
    return std::nullopt;
  }
  if (!is_made_up) process.kernels.add(record);
  return process.proc;
}

ProcessId LogMerger::id_of(std::string_view proc, const Source& source) {
  if (!processes_.empty() && processes_[last_id_].proc == proc) return last_id_;
  const auto [found, is_new] =
      ids_.try_emplace(std::string(proc), static_cast<ProcessId>(processes_.size()));
  if (is_new) processes_.push_back({.proc = found->first, .first_path = source.path_});
  return last_id_ = found->second;
}

LogMerger::Source::LogCopy& LogMerger::copy_in(Source& source, ProcessId id, const Record& record) {
  auto found = source.copies_.find(id);
  if (found == source.copies_.end())
    found = source.copies_.emplace(id, Source::LogCopy{RepeatFinder(id)}).first;
  Source::LogCopy& copy = found->second;
  if (const auto* line = std::get_if<Process>(&record)) {
    if (std::exchange(copy.has_process_line, true)) copy.finder = RepeatFinder(id);
    copy.is_table = line->format == table_format;
  }
  return copy;
}

void LogMerger::count_repeat(Merged& process, const Source& source) {
  if (std::exchange(process.is_repeated, true) || repeated_processes_++ > 0) return;
  example_ = source.path_ == process.first_path
                 ? "twice in " + source.path_
                 : formatted("in {} and in {}", process.first_path, source.path_);
}

std::string LogMerger::repeats() const {
  if (repeated_processes_ == 0) return "";
  if (repeated_processes_ == 1)
    return formatted("the same process is {}. It counts once.", example_);
  return formatted(
      "{} processes are there more than once, such as one that is {}. Each counts once.",
      grouped(repeated_processes_), example_);
}

std::vector<std::string> LogMerger::mismatches() const {
  std::vector<std::string> sentences;
  for (const Merged& process : processes_) {
    const std::string mismatch = process.kernels.mismatch();
    if (mismatch.empty()) continue;
    sentences.push_back(formatted("{}: the log{} {}", process.first_path,
                                  process.pid ? formatted(" of pid {}", *process.pid) : "",
                                  mismatch));
  }
  return sentences;
}

}  // namespace gpuprofile::tool
