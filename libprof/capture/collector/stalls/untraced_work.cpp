#include "capture/collector/stalls/untraced_work.h"

#include <algorithm>

namespace gpuprofile::capture {

bool shows_end(const Origin& wait, const Origin& launch) {
  if (launch.enter_ns > wait.enter_ns) return false;
  return wait.function->name == "cuCtxSynchronize" ||
         (wait.function->name == "cuStreamSynchronize" && wait.stream == launch.stream);
}

void UntracedWork::add(cupti::Stream stream, int64_t enter_ns, Launch launch) {
  Pending& pending = streams_[stream];
  pending = {std::min(pending.first_ns, enter_ns), enter_ns, std::move(launch)};
  if (streams_.size() <= max_streams) return;
  streams_.erase(
      std::ranges::min_element(streams_, {}, [](const auto& each) { return each.second.last_ns; }));
}

void UntracedWork::saw_finished(const Origin& traced) {
  const auto found = streams_.find(traced.stream);
  if (found == streams_.end()) return;
  if (traced.enter_ns > found->second.last_ns) {
    streams_.erase(found);
  } else if (traced.enter_ns > found->second.first_ns) {
    // Those that are left came in a later rest.
    found->second.first_ns = found->second.last_ns;
  }
}

void UntracedWork::saw_wait(const Origin& wait) {
  std::erase_if(streams_, [&](const auto& each) {
    const std::optional<Origin>& origin = each.second.last.origin;
    return origin && shows_end(wait, *origin);
  });
}

void UntracedWork::forget(const Launch& last) {
  std::erase_if(streams_, [&](const auto& each) {
    return each.second.last.activity.correlation == last.activity.correlation;
  });
}

int64_t UntracedWork::latest_ns() const {
  int64_t ns = 0;
  for (const auto& [stream, pending] : streams_) ns = std::max(ns, pending.last_ns);
  return ns;
}

bool UntracedWork::is_ahead_of(const Launch& traced) const {
  if (!traced.origin) return false;
  const auto found = streams_.find(traced.origin->stream);
  return found != streams_.end() && found->second.first_ns < traced.origin->enter_ns;
}

std::vector<Launch> UntracedWork::last_launches(const std::vector<Launch>& named) const {
  std::vector<Launch> launches;
  for (const auto& each : streams_) {
    const auto is_on_it = [&](const Launch& other) {
      return other.origin && other.origin->stream == each.first;
    };
    if (std::ranges::none_of(named, is_on_it)) launches.push_back(each.second.last);
  }
  return launches;
}

}  // namespace gpuprofile::capture
