// Estimates the launches that the duty cycle left untraced.
#pragma once

#include <functional>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "capture/collector/lines/tally.h"
#include "capture/launch.h"

namespace gpuprofile::capture {

/// Every launch call is seen, traced or not. So the untraced calls of each kernel, graph or copying
/// function are counted exactly, and are taken to have done what its latest traced calls did.
class Estimator {
 public:
  void add_traced(const Origin& origin, const Subject& subject, OptionalInt gpu_ns, int64_t bytes);
  void add_untraced(const Request& request);
  /// If no work comes of it, it holds none that is asked for, and its other launches are not
  /// missed.
  void saw_traced_graph(const Request& request) { launcher_of(request).was_traced = true; }

  /// Adds the estimates so far to `tallies`. Calls with no traced one to go by wait for it.
  void estimate(Tallies& tallies);
  /// No call that was made before this time has more work to come.
  void settle(int64_t settled_ns);
  /// At the end: hands over those, with how many there were.
  void give_up(const std::function<void(const Request&, int64_t count)>& take) const;

 private:
  /// A kernel, a graph or a copying function.
  struct Launcher {
    Request request;
    int64_t traced_calls = 0;
    int64_t untraced_calls = 0;
    bool was_traced = false;
    Tallies traced;
    /// It served the last estimate, and is replaced once another call is traced.
    bool used = false;
    /// The work of the latest traced call. A graph's or a copy's may come in parts, and half of
    /// it would be a false model.
    std::vector<std::tuple<Subject, OptionalInt, int64_t>> latest;
    int64_t latest_call_ns = 0;

    void learn_from_latest();
  };

  Launcher& launcher_of(const Request& request);

  std::unordered_map<const void*, Launcher> launchers_;
};

}  // namespace gpuprofile::capture
