// Finds the steps of a process that marks none, in the sequence of its launches.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "analysis/timeline/step_finder.h"

namespace gpuprofile::tool {

/// Positions count a process's operations on one device, in the order of their launch.
struct Rhythm {
  /// Each step launches it.
  NameId anchor{};
  /// How many operations a step usually has.
  int64_t period = 0;
  /// Where the first step launches the anchor, and where the last does.
  int64_t first = 0;
  int64_t last = 0;
  /// How often a step launches the anchor.
  int64_t stride = 1;

  /// Steps that follow one another and have equally many operations.
  struct Series {
    int64_t from = 0;
    int64_t operations = 0;
    int64_t count = 0;
  };
  /// All steps, of whatever kind. Empty for a very long run, whose steps each begin at the anchor.
  std::vector<Series> series;
};

/// What is kept of each operation.
struct Launched {
  NameId name{};
  float gpu_ns = 0;
  bool computes = false;
  bool optimizes = false;
};

/// Looks for names that come round once in every so many operations, or else for an exact cycle.
class RhythmFinder {
 public:
  static constexpr size_t max_kept = size_t{1} << 20;

  /// With `must_repeat`, names that only recur make no loop. That is for a stretch which may well
  /// be a single step.
  explicit RhythmFinder(bool must_repeat) : must_repeat_(must_repeat) {}

  /// In the order of launch.
  void add(const Event& work);
  /// The program has just loaded code.
  void add_load();
  /// `is_whole` says that the last step was logged to its end.
  std::optional<Rhythm> rhythm(bool is_whole) const;

 private:
  /// Each name votes for the distance at which it mostly comes round.
  class Vote {
   public:
    explicit Vote(int64_t from) : from_(from), position_(from) {}

    void add(const Launched& work);
    std::optional<Rhythm> winner() const;
    int64_t position() const { return position_; }
    int64_t last_of(NameId name) const { return beats_.find(name)->last; }
    /// The last position at which the name kept its distance.
    int64_t steady_until(NameId name) const { return beats_.find(name)->until; }

   private:
    struct Beat {
      int64_t last = -1;
      /// The distance between launches that is in the majority, if one is, by Boyer and Moore's
      /// vote.
      int64_t period = 0;
      int64_t lead = 0;
      /// How often that distance has been seen, and from where to where.
      int64_t repeats = 0;
      int64_t first = 0;
      int64_t until = 0;
      /// The GPU time of all operations within those repeats, and of all before `last`.
      double covered_ns = 0;
      double before_last_ns = 0;
      bool optimizes = false;
      int64_t launches = 0;
    };

    bool optimizes_once_in(const Beat& beat) const;
    std::optional<Rhythm> winner_among(auto&& covers_half) const;

    NameMap<Beat> beats_;
    int64_t from_;
    int64_t position_;
    double all_ns_ = 0;
    /// How often the optimizer paused, by the number of bits in the distance.
    std::array<int64_t, 64> optimizer_pauses_{};
    int64_t last_optimized_ = 0;
  };

  /// Of the operations that were kept from that position on.
  std::optional<Rhythm> loop_by(const Vote& vote, int64_t from) const;
  std::optional<Rhythm> exact_cycle(const Vote& vote, int64_t from) const;
  bool mostly_repeats_after(int64_t period, int64_t from) const;
  std::optional<Rhythm> long_loop_from(int64_t from) const;
  std::optional<Rhythm> loop_after_tuning(const Rhythm& loop) const;

  bool must_repeat_;
  Vote vote_{0};
  /// The first operations, and the positions among them at which code was loaded.
  std::vector<Launched> kept_;
  std::vector<int64_t> loads_;
};

/// Fills in `series`, given all operations.
void cut_into_steps(Rhythm& rhythm, std::span<const Launched> all, bool is_whole);

}  // namespace gpuprofile::tool
