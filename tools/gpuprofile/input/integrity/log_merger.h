// Makes one stream of records of many files, in which each process counts once.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/integrity/repeat_finder.h"
#include "model/by_name.h"
#include "record/records.h"
#include "text/units.h"

namespace gpuprofile::tool {

/// Whether a process's log holds as many kernels as its `end` line says.
class KernelCount {
 public:
  void add(const Record& record);

  /// How the two differ, to follow "the log" in a sentence. Empty if they agree, or if there is no
  /// count to compare with.
  std::string mismatch() const;

 private:
  Total found_ = 0;
  /// Of the `end` line.
  int64_t written_ = 0;
  int64_t lost_ = 0;
};

/// People keep a log beside its compressed form, copy it while it grows, and join logs with `cat`.
/// For one thread at a time.
class LogMerger {
 public:
  /// What is known of one file while it is being read.
  class Source {
   public:
    explicit Source(std::string path) : path_(std::move(path)) {}

   private:
    friend LogMerger;
    /// A process's lines in this file, up to where its `process` line comes again.
    struct LogCopy {
      RepeatFinder finder;
      bool has_process_line = false;
      bool is_table = false;
    };

    std::string path_;
    std::map<ProcessId, LogCopy> copies_;
  };

  /// Gives a `proc` that lasts as long as this, or nothing if the record has been counted from
  /// another copy. `fingerprint` is the record's.
  std::optional<std::string_view> admit(Source& source, std::string_view proc, const Record& record,
                                        Fingerprint fingerprint);

  /// A sentence on the processes that were found more than once. Empty if none was.
  std::string repeats() const;
  /// A sentence for each process whose lines do not add up to its `end` line.
  std::vector<std::string> mismatches() const;

 private:
  struct Merged {
    std::string_view proc;
    std::string first_path;
    OptionalInt pid;
    /// A table is a view of a log, with made-up `process` and `end` records.
    bool has_own_log = false;
    bool is_repeated = false;
    KernelCount kernels;
  };

  ProcessId id_of(std::string_view proc, const Source& source);
  static Source::LogCopy& copy_in(Source& source, ProcessId id, const Record& record);
  void count_repeat(Merged& process, const Source& source);

  std::vector<Merged> processes_;
  ByName<ProcessId> ids_;
  ProcessId last_id_{};
  FingerprintLists fingerprints_;
  int64_t repeated_processes_ = 0;
  /// Where the first repeat was found.
  std::string example_;
};

}  // namespace gpuprofile::tool
