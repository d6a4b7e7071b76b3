// Turns figures by origin into figures by line of code.
#pragma once

#include <map>
#include <vector>

#include "analysis/timeline/gap_finder.h"
#include "model/origin_times.h"
#include "symbols/places.h"

namespace gpuprofile::tool {

/// What some work, gaps or allocations add up to. Each use fills in the figures that it has.
struct Cost {
  Total ns = 0;
  Total bytes = 0;
  Total count = 0;
  /// These three are parts of `ns`.
  Total backward_ns = 0;
  Total inferred_ns = 0;
  Total estimated_ns = 0;

  ByCause idle;
  /// Of `idle`: the line is only the likeliest.
  Total inferred_idle_ns = 0;
  /// Of the idle time of cause `host`: host samples found a thread on the line.
  Total sampled_ns = 0;

  Cost& operator+=(const Cost& more);
};

struct LineCost {
  CodeLine line;
  Cost cost;
  /// The libraries' lines inside this one, in the same order as lines are.
  std::vector<LineCost> inside;
};

struct Lines {
  /// One for each file and line. By time, bytes and idle time, descending.
  std::vector<LineCost> rows;
  /// What has no line.
  Cost rest;
  /// Of the rows and the rest.
  Cost total;
};

class ByLine {
 public:
  explicit ByLine(const Places& places) : places_(places) {}

  /// It finds out itself what is backward work, and what is inferred.
  void add(OriginId origin, const Cost& cost);
  /// For what has no origin.
  void add_to_rest(const Cost& cost) { rest_ += cost; }

  Lines lines() const;

 private:
  struct Tally;
  using Tallies = std::map<std::pair<std::string_view, int64_t>, Tally>;
  struct Tally {
    CodeLine line;
    Cost cost;
    Tallies inside;
  };

  static Tally& add_to(Tallies& tallies, const CodeLine& line, const Cost& cost);
  static std::vector<LineCost> sorted(const Tallies& tallies);

  const Places& places_;
  Tallies tallies_;
  Cost rest_;
};

Lines lines_of(const Places& places, const OriginTimes& times);
/// Of one launch or call. It has several lines if its stack is borrowed, whose `ns` are their odds.
Lines lines_of(const Places& places, OriginId origin);

}  // namespace gpuprofile::tool
