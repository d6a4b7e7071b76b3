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
    const bool queued = std::ranges::any_of(current, [&](const auto& other) {
      const Launch& ahead = other.second.launch;
      return ahead.activity.stream == stall.launch.activity.stream &&
             launched_before(ahead, stall.launch);
    });
    if (stall.reported || queued || now_ns - stall.since_ns < stall_after.count()) continue;
    lines_.write_unfinished(stall.launch, UnfinishedReason::stalled,
                            untraced_.is_ahead_of(stall.launch));
    stall.reported = true;
    reported_.push_back(stall.launch);
  }
  stalls_ = std::move(current);
  write_latest(now_ns);
  watch_untraced(now_ns);
}

/// With no records to look into, all that shows a stall is a program that waits and launches
/// nothing. One whose steps are long does that all the time, so it is given longer.
void StallWatch::watch_untraced(int64_t now_ns) {
  const int64_t latest_ns = untraced_.latest_ns();
  const int64_t blocked_ns = latest_ns != 0 ? joiner_.blocked_since_ns() : 0;
  const int64_t since_ns = blocked_ns != 0 ? std::max(blocked_ns, latest_ns) : 0;
  if (std::exchange(still_since_ns_, since_ns) != since_ns) {
    patience_ = std::clamp(2 * longest_still_, stall_after, force_after);
    clear_suspects();
  }
  if (since_ns == 0) return;
  const Duration still(now_ns - since_ns);
  longest_still_ = std::max(longest_still_, still);
  if (still < patience_ || !suspects_.empty()) return;

  std::vector<Launch> traced;
  traced.reserve(stalls_.size());
  for (const auto& [thread, stall] : stalls_) traced.push_back(stall.launch);
  suspects_ = untraced_.last_launches(traced);
  for (const Launch& launch : suspects_)
    lines_.write_unfinished(launch, UnfinishedReason::stalled, true);
  if (!suspects_.empty()) recorder_.write_latest();
}

void StallWatch::clear_suspects() {
  for (const Launch& launch : std::exchange(suspects_, {})) {
    lines_.write_recent(launch);
    untraced_.forget(launch);
  }
}

void StallWatch::saw_untraced(const Origin& call, uint32_t correlation) {
  using enum cupti::Activity::Kind;
  if (call.kernel == nullptr && call.handle == nullptr) return;
  const cupti::Activity activity{
      .kind = call.kernel != nullptr ? kernel : graph,
      .correlation = correlation,
      .name = call.kernel != nullptr ? std::string_view(call.kernel->mangled) : "graph"};
  untraced_.add(call.stream, call.enter_ns, {activity, call});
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
    if (stall.launch.origin) earliest_ns = std::min(earliest_ns, stall.launch.origin->enter_ns);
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
  const auto name = [&](const Launch& launch, bool untraced) {
    lines_.write_unfinished(launch, reason, untraced);
    names.append(names.empty() ? "" : ", ").append(lines_.name_of(launch.activity));
    if (untraced) names += " or an untraced launch before it";
  };
  for (const Launch& launch : untimed) {
    const bool stalled = forget_report(launch);
    if (reason != UnfinishedReason::none && streams.insert(launch.activity.stream).second) {
      name(launch, untraced_.is_ahead_of(launch));
    } else if (stalled) {
      forced_.push_back(launch);
    } else {
      recorder_.add(launch);
    }
  }
  if (reason == UnfinishedReason::fault) {
    for (const Launch& launch : untraced_.last_launches(untimed)) name(launch, true);
    suspects_.clear();
    untraced_ = {};
  } else if (joiner_.blocked_since_ns() == 0) {
    clear_suspects();
  }
  stalls_.clear();
  return names;
}

bool StallWatch::forget_report(const Launch& launch) {
  return std::erase_if(reported_, [&](const Launch& each) { return same_work(each, launch); }) > 0;
}

void StallWatch::saw_finished(const Launch& launch, bool has_line) {
  if (forget_report(launch) && !has_line) lines_.write_recent(launch);
  if (launch.origin) untraced_.saw_finished(*launch.origin);
  if (forced_.empty()) return;
  cancel_forced([&](const Launch& forced) {
    return forced.activity.stream == launch.activity.stream && launched_before(forced, launch);
  });
}

void StallWatch::saw_wait(const Origin& wait) {
  untraced_.saw_wait(wait);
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
