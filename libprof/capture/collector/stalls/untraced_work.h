// The launches that the duty cycle left without records, and that nothing has yet shown to have
// ended.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "capture/launch.h"

namespace gpuprofile::capture {

/// Whether a call that waited, and succeeded, shows that the launch has ended.
inline bool shows_end(const Origin& wait, const Origin& launch) {
  if (launch.enter_ns > wait.enter_ns) return false;
  return wait.function->name == "cuCtxSynchronize" ||
         (wait.function->name == "cuStreamSynchronize" && wait.stream == launch.stream);
}

/// Used by the collector alone. Streams are known by their handles, as only records have their ids.
class UntracedWork {
 public:
  /// Beyond these, the stream that has been quiet the longest is forgotten.
  static constexpr size_t max_streams = 16;

  void add(cupti::Stream stream, int64_t enter_ns, Launch launch) {
    Pending& pending = streams_[stream];
    pending = {std::min(pending.first_ns, enter_ns), enter_ns, std::move(launch)};
    if (streams_.size() <= max_streams) return;
    streams_.erase(std::ranges::min_element(streams_, {},
                                            [](const auto& each) { return each.second.last_ns; }));
  }

  void saw_finished(const Origin& traced) {
    const auto found = streams_.find(traced.stream);
    if (found == streams_.end()) return;
    if (traced.enter_ns > found->second.last_ns) {
      streams_.erase(found);
    } else if (traced.enter_ns > found->second.first_ns) {
      // Those that are left came in a later rest.
      found->second.first_ns = found->second.last_ns;
    }
  }

  void saw_wait(const Origin& wait) {
    std::erase_if(streams_, [&](const auto& each) {
      const std::optional<Origin>& origin = each.second.last.origin;
      return origin && shows_end(wait, *origin);
    });
  }

  /// Takes it, and all before it on its stream, to have ended.
  void forget(const Launch& last) {
    std::erase_if(streams_, [&](const auto& each) {
      return each.second.last.activity.correlation == last.activity.correlation;
    });
  }

  /// When the latest was launched. 0 if there is none.
  int64_t latest_ns() const {
    int64_t ns = 0;
    for (const auto& [stream, pending] : streams_) ns = std::max(ns, pending.last_ns);
    return ns;
  }

  /// Whether a traced launch may only be queued behind one of these.
  bool is_ahead_of(const Launch& traced) const {
    if (!traced.origin) return false;
    const auto found = streams_.find(traced.origin->stream);
    return found != streams_.end() && found->second.first_ns < traced.origin->enter_ns;
  }

  /// The last launch of each stream, but for those streams that one of `named` is on.
  std::vector<Launch> last_launches(const std::vector<Launch>& named) const {
    std::vector<Launch> launches;
    for (const auto& each : streams_) {
      const auto is_on_it = [&](const Launch& other) {
        return other.origin && other.origin->stream == each.first;
      };
      if (std::ranges::none_of(named, is_on_it)) launches.push_back(each.second.last);
    }

    return launches;
  }

 private:
  struct Pending {
    /// When the first and the last were launched.
    int64_t first_ns = INT64_MAX;
    int64_t last_ns = 0;
    Launch last;
  };

  std::map<cupti::Stream, Pending> streams_;
};

}  // namespace gpuprofile::capture
