// Turns a lane of any length into a bounded number of things to draw.
#pragma once

#include <cstdint>
#include <vector>

#include "html/tracks.h"

namespace gpuprofile::tool::html {

/// The most that any one lane may keep, if all together are to keep `budget`. Lanes that need less
/// leave the rest to the others.
int64_t fair_share(std::vector<int64_t> sizes, int64_t budget);

/// Where a span lies among the windows that thinning leaves whole.
struct Setting {
  bool is_spared = false;
  /// How many of them are over when it starts. No mark reaches across one.
  size_t windows_before = 0;
};

/// One span, or several neighbours.
struct Mark {
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  int64_t busy_ns = 0;
  int64_t count = 0;
  /// The longest span, whose look it has.
  int64_t longest_ns = 0;
  Look look;
  /// As in its first span.
  int64_t other = Span::no_other;
  Setting setting;
};

/// Puts spans that overlap in rows of their own, so that none hides another. A lane that is longer
/// than its share merges neighbours, unless they are spared.
class MarkRows {
 public:
  /// The last row takes whatever fits no other.
  static constexpr size_t max_rows = 12;

  MarkRows(const Lane& lane, int64_t share);
  /// By their starts. Returns the mark if the span begins one, or else null.
  Mark* add(const Span& span, const Setting& setting);

  const std::vector<std::vector<Mark>>& rows() const { return rows_; }
  int64_t spans() const { return seen_; }
  bool merges() const { return max_count_ > 1; }

 private:
  std::vector<Mark>& row_for(const Span& span);
  bool joins(const Mark& mark, const Span& span, const Setting& setting);

  LaneKind kind_;
  std::vector<std::vector<Mark>> rows_;
  Span previous_;
  int64_t seen_ = 0;

  // A mark ends when it has this many spans, or is this long.
  int64_t max_count_ = 1;
  int64_t max_length_ns_ = 0;
  /// How many more marks may end for their length.
  int64_t splits_left_ = 0;
};

/// A counter's readings, of which neighbours are averaged if there are more than its share.
class Curve {
 public:
  struct Point {
    int64_t start_ns = 0;
    /// The next point's start, unless readings are missing after it.
    int64_t end_ns = 0;
    int64_t count = 0;
    double measured_ns = 0;
    double sum = 0;
    double sum_by_time = 0;

    double mean() const { return sum_by_time / measured_ns; }
    double per_second() const { return sum / measured_ns * 1e9; }
  };

  Curve(const Lane& lane, int64_t share);
  /// A reading of no length stands for the usual time between two.
  void add(const Span& span);

  const std::vector<Point>& points() const { return points_; }
  int64_t readings_per_point() const { return max_count_; }

 private:
  int64_t max_count_;
  int64_t spacing_ns_;
  /// How many more points may end early, at a hole.
  int64_t splits_left_;
  std::vector<Point> points_;
};

}  // namespace gpuprofile::tool::html
