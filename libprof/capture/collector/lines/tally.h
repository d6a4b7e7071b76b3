// Totals of launches, for `summary` lines.
#pragma once

#include <algorithm>
#include <compare>
#include <map>
#include <string_view>

#include "record/histogram.h"
#include "record/records.h"
#include "record/uncertainty.h"

namespace gpuprofile::capture {

/// What tells apart the kernels that share a plain name.
struct Build {
  Extent block{};
  int32_t regs = 0;
  int32_t smem_static = 0;
  int32_t smem_dynamic = 0;
  bool variant = false;
  auto operator<=>(const Build&) const = default;
};

/// What one `summary` line is about. The texts are never freed.
struct Subject {
  OperationKind kind{};
  std::string_view name;
  std::string_view symbol;
  OptionalInt device;
  std::optional<Build> build;

  /// By address, which is enough here and quick.
  auto key() const { return std::tuple(name.data(), symbol.data(), device); }
  bool operator<(const Subject& other) const {
    return key() != other.key() ? key() < other.key() : build < other.build;
  }
};

class Tally {
 public:
  void add(OptionalInt gpu_ns, int64_t bytes);
  void add_grid(int64_t blocks) { max_blocks_ = std::max(max_blocks_, blocks); }
  void add_bytes(int64_t bytes) { bytes_ += bytes; }
  /// Adds launches that were not timed, and are taken to have lasted that long in all.
  void add_estimate(int64_t count, int64_t total_ns);
  void add_uncertainty(const Uncertainty& more) { uncertainty_ += more; }
  void add_untimed(int64_t count) { untimed_ += count; }
  void merge(const Tally& other);

  int64_t count() const { return timed_ + untimed_; }
  /// `histogram` gets the numbers that the line's list refers to.
  Summary line(const Subject& subject, std::vector<int64_t>& histogram) const;

 private:
  int64_t timed_ = 0;
  int64_t untimed_ = 0;
  int64_t estimated_ = 0;
  int64_t total_ns_ = 0;
  int64_t min_ns_ = INT64_MAX;
  int64_t max_ns_ = 0;
  int64_t bytes_ = 0;
  int64_t max_blocks_ = 0;
  Uncertainty uncertainty_;
  Histogram histogram_;
};

using Tallies = std::map<Subject, Tally>;

}  // namespace gpuprofile::capture
