// The part of the logs that --from, --to, --rank and --kernel choose.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "base/glob.h"
#include "cli/command.h"
#include "model/by_name.h"
#include "record/records.h"
#include "text/units.h"

namespace gpuprofile::tool {

std::vector<Option> cut_options();

/// A launch belongs to the stretch of time in which it starts, so that adjoining cuts add up to the
/// whole. A range, call, host sample or summary is kept wherever it reaches, and what has no time
/// of its own always is.
class Cut {
 public:
  /// Throws Refusal.
  explicit Cut(const Arguments& arguments);

  /// Is shown every record, since it learns ranks and signatures from them.
  bool keeps(std::string_view proc, const Record& record);

  /// Launches left out only because their log does not say when they started.
  int64_t unplaced() const { return unplaced_; }
  /// Launches of the summaries that were kept although they reach outside the stretch.
  Total straddling() const { return straddling_; }

 private:
  bool keeps_rank(int64_t rank) const;
  bool keeps_name(bool is_kernel, std::string_view name, std::string_view symbol);
  bool keeps_summary(const Summary& summary);
  bool overlaps(int64_t start_ns, int64_t span_ns) const;
  bool keeps_start(OptionalInt start_ns);
  bool keeps_span(int64_t start_ns, OptionalInt length_ns) const;

  OptionalInt from_ns_;
  OptionalInt to_ns_;
  /// First and last of each run. Empty: all.
  std::vector<std::pair<int64_t, int64_t>> ranks_;
  std::optional<KernelFilter> kernels_;

  ByName<int64_t> rank_of_;
  ByName<std::string> signatures_;
  int64_t unplaced_ = 0;
  Total straddling_ = 0;
};

}  // namespace gpuprofile::tool
