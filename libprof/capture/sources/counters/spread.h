// Spreading several passes over repeated launches, so that no kernel is run again.
#pragma once

#include <optional>
#include <vector>

#include "capture/sources/counters/chooser.h"

namespace gpuprofile::capture {

/// The profiler takes its passes strictly in turn, and knows a pass's kernels only by their order.
/// So the first pass takes a run of consecutive launches, and each later one begins when the first
/// of them comes again, and lasts for as long as the others follow it as they did. Those that are
/// in every pass get their counters. For one thread at a time.
class PassSpreader {
 public:
  using Sighting = Chooser::Sighting;

  PassSpreader(Chooser& chooser, size_t passes) : chooser_(chooser), passes_(passes) {}

  bool in_first_pass() const { return pass_ == 0; }
  bool in_last_pass() const { return pass_ + 1 == passes_; }
  /// The shape that begins each pass. Null before the first.
  const Chooser::History* leader() const { return run_.empty() ? nullptr : run_.front().shape; }
  size_t launches_in_first_pass() const { return first_pass_launches_; }

  /// Whether a launch can begin the next pass, and whether it can go on with the one that is open.
  bool begins(const Sighting& launch) const;
  bool continues(const Sighting& launch) const;
  /// Between passes: neither this launch nor a later one is likely to begin the next.
  bool is_stranded(const Sighting& launch) const;

  /// The launch neither begins a pass nor goes on with one.
  void turn_away(const Sighting& launch);
  /// A launch of the first pass has been claimed from the chooser.
  void add(const Sighting& launch);
  void end_pass();
  /// For a new profiler, which begins with the first pass.
  void abandon();

 private:
  bool gives_way(const Sighting& launch) const;
  void shorten_run(size_t launches);

  Chooser& chooser_;
  size_t passes_;
  size_t pass_ = 0;
  std::vector<Sighting> run_;
  size_t first_pass_launches_ = 0;
  /// How far the open pass has got.
  size_t place_ = 0;
  /// Of those turned away, the one whose shape has gone longest without a round. Otherwise a
  /// program's rhythm could give every round to the same few.
  std::optional<Sighting> waiting_;
};

}  // namespace gpuprofile::capture
