#include "capture/collector/stalls/stall_watch.h"

#include <algorithm>
#include <set>
#include <utility>

namespace gpuprofile::capture {
namespace {

bool same_work(const Launch& one, const Launch& other) {
  return one.activity.correlation == other.activity.correlation &&
         one.activity.node == other.activity.node;
}

bool launched_before(const Launch& one, const Launch& other) {
  const auto lead = static_cast<int32_t>(other.activity.correlation - one.activity.correlation);
  return lead != 0 ? lead > 0 : one.activity.node < other.activity.node;
}

/// Whether a call that waited, and succeeded, shows that the launch has ended.
bool shows_end(const Origin& wait, const Origin& launch) {
  if (launch.enter_ns > wait.enter_ns) return false;
  return wait.function->name == "cuCtxSynchronize" ||
         (wait.function->name == "cuStreamSynchronize" && wait.stream == launch.stream);
}

}  // namespace

void StallWatch::observe(const std::vector<cupti::Withheld::Blockage>& blockages, int64_t now_ns) {
  std::map<int64_t, Stall> current;
  for (const auto& blockage : blockages) {
    Stall found{joiner_.look_up(blockage.first), now_ns, blockage.other_streams};
    if (!found.launch.origin) continue;
    const auto [entry, first] = current.try_emplace(found.launch.origin->thread, found);
    if (first) continue;
    // A thread's later buffers only wait for its earliest.
    Stall& stall = entry->second;
    if (launched_before(found.launch, stall.launch)) std::swap(found, stall);
    stall.holds_other_streams |= found.holds_other_streams ||
                                 stall.launch.activity.could_be_overtaken_by(found.launch.activity);
  }

  for (auto& [thread, stall] : current) {
    const auto before = stalls_.find(thread);
    if (before == stalls_.end() || !same_work(before->second.launch, stall.launch)) continue;
    stall.since_ns = before->second.since_ns;
    stall.reported = before->second.reported;
    // Unwanted work is never named, but it holds back the records behind it like any other.
    if (!stall.launch.origin->recorded) continue;
    const bool queued = std::ranges::any_of(current, [&](const auto& other) {
      const Launch& ahead = other.second.launch;
      return ahead.activity.stream == stall.launch.activity.stream &&
             launched_before(ahead, stall.launch);
    });
    if (stall.reported || queued || now_ns - stall.since_ns < stall_after.count()) continue;
    lines_.write_unfinished(stall.launch, UnfinishedReason::stalled);
    stall.reported = true;
    reported_.push_back(stall.launch);
  }
  stalls_ = std::move(current);
  write_latest(now_ns);
}

/// A job whose kernels are merely slow stalls all the time, and must not fill its log with these.
void StallWatch::write_latest(int64_t now_ns) {
  using namespace std::chrono_literals;
  const Stall* stall = oldest();
  if (stall == nullptr || !stall->reported) return;
  const bool lately = latest_written_ns_ != 0 && Duration(now_ns - latest_written_ns_) < 10min;
  if (lately && Duration(now_ns - stall->since_ns) < 30s) return;
  latest_written_ns_ = now_ns;
  recorder_.write_latest();
}

int64_t StallWatch::earliest_launch_ns() const {
  int64_t earliest_ns = INT64_MAX;
  for (const auto& [thread, stall] : stalls_) {
    const std::optional<Origin>& origin = stall.launch.origin;
    if (origin && origin->recorded) earliest_ns = std::min(earliest_ns, origin->enter_ns);
  }
  return earliest_ns;
}

const StallWatch::Stall* StallWatch::oldest() const {
  const auto found = std::ranges::min_element(
      stalls_, {}, [](const auto& entry) { return entry.second.since_ns; });
  return found == stalls_.end() ? nullptr : &found->second;
}

bool StallWatch::holds_too_long(int64_t now_ns) const {
  return std::ranges::any_of(stalls_, [&](const auto& entry) {
    return entry.second.holds_other_streams &&
           now_ns - entry.second.since_ns >= force_after.count();
  });
}

std::string StallWatch::give_up(std::vector<Launch> untimed, UnfinishedReason reason) {
  std::ranges::stable_sort(untimed, launched_before);
  std::set<uint32_t> streams;
  std::string names;
  for (const Launch& launch : untimed) {
    const bool stalled = forget_report(launch);
    if (reason != UnfinishedReason::none && streams.insert(launch.activity.stream).second) {
      lines_.write_unfinished(launch, reason);
      names.append(names.empty() ? "" : ", ").append(lines_.name_of(launch.activity));
    } else if (stalled) {
      forced_.push_back(launch);
    } else {
      recorder_.add(launch);
    }
  }
  stalls_.clear();
  return names;
}

bool StallWatch::forget_report(const Launch& launch) {
  return std::erase_if(reported_, [&](const Launch& each) { return same_work(each, launch); }) > 0;
}

void StallWatch::saw_finished(const Launch& launch, bool has_line) {
  if (forget_report(launch) && !has_line) lines_.write_recent(launch);
  if (forced_.empty()) return;
  cancel_forced([&](const Launch& forced) {
    return forced.activity.stream == launch.activity.stream && launched_before(forced, launch);
  });
}

void StallWatch::saw_wait(const Origin& wait) {
  if (forced_.empty()) return;
  cancel_forced(
      [&](const Launch& forced) { return forced.origin && shows_end(wait, *forced.origin); });
}

void StallWatch::cancel_forced(const std::function<bool(const Launch&)>& has_ended) {
  std::erase_if(forced_, [&](const Launch& forced) {
    const bool ended = has_ended(forced);
    if (ended && !recorder_.add(forced)) lines_.write_recent(forced);
    return ended;
  });
}

}  // namespace gpuprofile::capture
