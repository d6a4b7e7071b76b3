#include "input/read_logs.h"

#include <pwd.h>
#include <sys/stat.h>

#include <map>
#include <string>
#include <utility>

#include "cli/output.h"
#include "cli/progress.h"
#include "input/block_source.h"
#include "input/integrity/checkpoints.h"
#include "input/readers/read_log.h"

namespace gpuprofile::tool {
namespace {

/// A process with no id, as in the old profiler's logs, is named after its file. In a copy of the
/// file it gets the name that it has in the original.
std::string name_in_original(std::string_view proc, std::string_view copy,
                             const std::string& original) {
  const bool is_named_after_copy =
      proc.starts_with(copy) && (proc.size() == copy.size() || proc[copy.size()] == '#');
  return is_named_after_copy ? original + std::string(proc.substr(copy.size())) : std::string(proc);
}

/// Names for users whom the library could not name, since it never asks a directory server.
class UserNames {
 public:
  /// The process with its user's name, if the log at `path` belongs to its uid. Otherwise the log
  /// may come from a machine where that number is someone else.
  Process named(Process process, const std::string& path) {
    struct stat status{};
    if (!process.user.empty() || !process.uid || stat(path.c_str(), &status) != 0 ||
        !S_ISREG(status.st_mode) || *process.uid != status.st_uid)
      return process;
    const auto [found, is_new] = by_uid_.try_emplace(status.st_uid);
    if (const passwd* entry = is_new ? getpwuid(status.st_uid) : nullptr)
      found->second = entry->pw_name;
    process.user = found->second;
    return process;
  }

 private:
  std::map<int64_t, std::string> by_uid_;
};

struct alignas(cache_line_bytes) ParsedLines : Block {
  jsonl::Parser parser;
  const jsonl::ParsedBlock* parsed = nullptr;
  std::vector<Fingerprint> fingerprints;
  /// Those that are no repeats, each with its process.
  std::vector<std::pair<std::string_view, const Record*>> admitted;

  void parse() {
    parsed = &parser.parse(text);
    admitted.clear();
    fingerprints.clear();
    for (const jsonl::Line& line : parsed->lines)
      fingerprints.push_back(fingerprint_of(line.record));
  }
};

/// Takes the blocks in order, and decides which of their records count.
class Intake {
 public:
  explicit Intake(size_t logs) : progress_(std::in_place, logs) {}

  /// A table's rows do not last, so they go to `take_row` as they are read.
  void check(ParsedLines& block, const RecordSink& take_row) {
    OpenLog& log = *block.log;
    try {
      if (!log.abandoned && !block.text.empty()) admit_lines(block);
      if (!log.abandoned && block.text.empty()) end_log(log, take_row);
    } catch (const ReadError& error) {
      log.abandoned = true;
      reading_.inputs.problems.emplace_back(error.what());
      if (log.found.named) reading_.status = status_refused;
    }
    if (!block.text.empty()) return;
    original_ = nullptr;
    progress_->show(++logs_done_);
  }

  Reading finish(const RecordSink& take_recovered, bool quietly) {
    checkpoints_.recover(take_recovered);
    progress_.reset();
    Inputs& inputs = reading_.inputs;
    for (std::string& mismatch : merger_.mismatches())
      inputs.problems.push_back(std::move(mismatch));
    if (inputs.files.empty()) reading_.status = status_refused;
    if (quietly) return reading_;
    for (const std::string& problem : inputs.problems) tell(problem);
    if (const std::string repeats = merger_.repeats(); !repeats.empty()) tell(repeats);
    return reading_;
  }

 private:
  void admit_lines(ParsedLines& block) {
    OpenLog& log = *block.log;
    for (size_t at = 0; const jsonl::Line& line : block.parsed->lines) {
      const auto proc = admit(log, log.owners.of(line), line.record, block.fingerprints[at++]);
      if (!proc) continue;
      checkpoints_.add(*proc, line.record);
      block.admitted.emplace_back(*proc, &line.record);
    }
    log.skipped_lines += block.parsed->skipped;
  }

  void end_log(OpenLog& log, const RecordSink& take_row) {
    if (!log.problem.empty()) throw ReadError(log.problem);
    const auto admit_row = [&](std::string_view written, const Record& record) {
      if (const auto proc = admit(log, written, record, fingerprint_of(record)))
        take_row(*proc, record);
    };
    const Damage damage = log.is_jsonl ? log.lines->damage() : read_log(*log.lines, admit_row);
    Inputs& inputs = reading_.inputs;
    inputs.files.push_back(log.found.path);
    inputs.skipped_lines += log.skipped_lines + damage.skipped_lines;
    inputs.problems.insert(inputs.problems.end(), damage.warnings.begin(), damage.warnings.end());
  }

  std::optional<std::string_view> admit(OpenLog& log, std::string_view proc, const Record& record,
                                        Fingerprint fingerprint) {
    if (original_ == nullptr)
      original_ = originals_.try_emplace(log.head_hash, &log.found).first->second;
    if (original_ == &log.found) return merger_.admit(log.source, proc, record, fingerprint);
    return merger_.admit(log.source, name_in_original(proc, log.found.path, original_->path),
                         record, fingerprint);
  }

  std::optional<Progress> progress_;
  size_t logs_done_ = 0;
  Reading reading_;
  LogMerger merger_;
  Checkpoints checkpoints_;
  /// The first file to begin with each text, by the hash of that text.
  std::map<size_t, const FoundLog*> originals_;
  /// That of the current log, once it has given a record.
  const FoundLog* original_ = nullptr;
};

}  // namespace

Reading read_logs(const std::vector<FoundLog>& logs, const SharedSink& sink, bool again) {
  BlockSource source(logs);
  alignas(cache_line_bytes) Intake intake(logs.size());
  UserNames users;
  std::vector<ParsedLines> blocks(usable_cores());
  Pipeline::run(blocks.size(), [&](Pipeline::Batch& batch) {
    ParsedLines& block = blocks[batch.worker()];
    const auto pass_on = [&](std::string_view proc, const Record& record,
                             std::optional<size_t> worker = {}) {
      const auto* process = std::get_if<Process>(&record);
      if (process == nullptr) return sink.add(proc, record, worker);
      sink.add(proc, users.named(*process, block.log->found.path), std::nullopt);
    };
    const auto check = [&] { intake.check(block, pass_on); };

    batch.in_order([&] { source.next(block); });
    if (!block.log) return false;
    block.parse();
    if (block.log->is_jsonl) {
      batch.in_order(check);
      batch.in_order([&] {
        for (const auto& [proc, record] : block.admitted) pass_on(proc, *record, batch.worker());
      });
    } else {
      // A table's rows are passed on as they are checked, so it takes both turns at once.
      batch.in_order([&] { batch.in_order(check); });
    }
    block.log.reset();
    sink.catch_up(batch.worker());
    return true;
  });
  return intake.finish(
      [&](std::string_view proc, const Record& record) { sink.add(proc, record, std::nullopt); },
      again);
}

}  // namespace gpuprofile::tool
