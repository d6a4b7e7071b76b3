// Recovers the totals that a killed process had only written in short form.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "input/readers/reading.h"
#include "record/records.h"

namespace gpuprofile::tool {

/// Takes each process's records in order, and each of them once.
class Checkpoints {
 public:
  /// `proc` must outlast this.
  void add(std::string_view proc, const Record& record) {
    if (holds_any<Summary, Checkpoint, End>(record)) follow(proc, record);
  }

  /// After the last record: gives a summary for each row whose own never came.
  void recover(const RecordSink& sink) const;

 private:
  /// What a row is about.
  struct Subject {
    OperationKind kind{};
    std::string name;
    std::string symbol;
    OptionalInt device;
    std::optional<Extent> block;
    bool variant = false;
    OptionalInt regs;
    OptionalInt smem_static;
    OptionalInt smem_dynamic;
    auto operator<=>(const Subject&) const = default;
  };
  struct Pending {
    std::map<int64_t, const Subject*> rows;
    Checkpoint last;
  };

  void follow(std::string_view proc, const Record& record);

  /// The ranks of a job share theirs.
  std::set<Subject> subjects_;
  /// For each process that has not ended.
  std::map<std::string_view, Pending> processes_;
};

}  // namespace gpuprofile::tool
