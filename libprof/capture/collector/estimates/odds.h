// Shares out the time that launch sampling may cost, among the launchers that are in use.
#pragma once

#include <vector>

#include "capture/collector/estimates/model.h"

namespace gpuprofile::capture {

/// Half of it is shared by how much of the GPU's time each takes, and half evenly, since the time
/// of one that is seldom timed may change unseen.
class Odds {
 public:
  /// `budget` is a share of the program's time.
  explicit Odds(double budget) : budget_(budget) {}

  void count(Model& model) {
    if (model.pace.launches++ == 0) active_.push_back(&model);
  }

  /// Takes what a bracket's calls have cost. With cold caches that is several times the least.
  void saw_cost(int64_t ns) {
    // The rest is for our own code, and for the collector's looks at the bracket.
    constexpr double whole = 1.5;
    // A call that takes longer was waiting for room in its queue.
    const double cost_ns = std::min(whole * static_cast<double>(ns), 5.0 * cost_ns::bracket);
    bracket_ns_ += (cost_ns - bracket_ns_) / 32;
  }

  /// Sets the odds of those that were launched since the last call, `passed` ago.
  void update(Duration passed) {
    // After a pause of the whole process, no more launches are to be expected than usual.
    passed = std::min<Duration>(passed, std::chrono::milliseconds(40));
    const double quota_ns = budget_ * static_cast<double>(passed.count());
    double all_ns = 0;
    for (Model* model : active_) {
      const auto launches = static_cast<double>(std::exchange(model->pace.launches, 0));
      model->pace.usual = std::max(launches, (model->pace.usual + launches) / 2);
      all_ns += model->pace.usual * model->usual_ns();
    }
    const double even_share = 1 / static_cast<double>(active_.size());
    for (Model* model : std::exchange(active_, {})) {
      Launcher& launcher = model->launcher;
      const auto cost_ns = static_cast<double>(launcher.sample_cost_ns) +
                           std::max(bracket_ns_ - cost_ns::bracket, 0.0);
      const double launches = model->pace.usual;
      const double share = all_ns > 0 ? launches * model->usual_ns() / all_ns : even_share;
      const double brackets = quota_ns * (share + even_share) / 2 / cost_ns;
      // However many there are, timing a launch this long is within the budget.
      const bool is_long = model->usual_ns() * budget_ >= cost_ns;
      const bool is_eager = model->needs_timings() && model->open_brackets == 0;
      const double odds = is_long || is_eager ? 1 : std::min(brackets / launches, 1.0);
      launcher.odds = static_cast<uint32_t>(odds * Launcher::always);
      // For a burst that comes before the next update.
      const double spare = is_long ? 64 : is_eager ? 0 : 4 * brackets + 2;
      launcher.spare_brackets = static_cast<int32_t>(std::min(spare, 1e6));
    }
  }

 private:
  double budget_;
  double bracket_ns_ = cost_ns::bracket;
  std::vector<Model*> active_;
};

}  // namespace gpuprofile::capture
