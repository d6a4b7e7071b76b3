#include "capture/collector/estimates/hang_watch.h"

#include "capture/collector/lines/recorder.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

Launch launch_of(const Sighting& seen) {
  const Work work = seen.launcher->whole();
  Origin origin{{.kernel = work.kernel}, seen.thread, seen.enter_ns, 0, seen.ranges, seen.stack};
  origin.recorded = false;
  origin.collectives = seen.collectives;
  return {{.kind = work.kind, .correlation = seen.id, .name = work.name}, origin};
}

bool has_open_bracket(const Lane& lane) { return !lane.open_brackets.empty(); }

}  // namespace

void HangWatch::saw(const Sighting& launch) {
  if (recent_.size() == Recorder::max_recent) recent_.pop_front();
  recent_.push_back(launch);
  last_launch_ns_ = launch.enter_ns;
}

HangWatch::Suspect HangWatch::last_of(const std::shared_ptr<Lane>& lane) {
  return {.launch = lane->last,
          .lane = lane,
          .position = lane->last_position,
          .is_first = lane->previous_position <= lane->confirmed(),
          .since_ns = std::max(lane->last.enter_ns, lane->confirmed_ns())};
}

std::vector<HangWatch::Suspect> HangWatch::suspects(int64_t unfinished_ns) const {
  std::vector<Suspect> proven;
  std::vector<Suspect> possible;
  for (const auto& [name, lane] : lanes_.all()) {
    if (!lane->has_unconfirmed_launch() || lane->waits_for(has_open_bracket)) continue;
    if (!has_open_bracket(*lane)) {
      Suspect suspect = last_of(lane);
      suspect.since_ns = std::max(suspect.since_ns, last_launch_ns_);
      if (unfinished_ns > suspect.since_ns) possible.push_back(suspect);
    } else if (const Bracketed& first = *lane->open_brackets.front(); first.model != nullptr) {
      proven.push_back({first.launch, lane, first.position,
                        first.previous_position <= lane->confirmed(), true,
                        std::max(first.launch.enter_ns, lane->confirmed_ns())});
    }
  }
  return proven.empty() ? possible : proven;
}

void HangWatch::observe(int64_t now_ns, int64_t unfinished_ns) {
  std::erase_if(reported_, [&](const Suspect& suspect) {
    const std::shared_ptr lane = suspect.lane.lock();
    const bool moved_on = !suspect.is_proven && last_launch_ns_ > suspect.since_ns;
    if (lane && lane->confirmed() < suspect.position && !moved_on) return false;
    longest_stall_ = std::max(longest_stall_, Duration(now_ns - suspect.since_ns));
    lines_.write_recent(launch_of(suspect.launch));
    return true;
  });

  // A job whose kernels are merely slow stalls all the time, and must not fill its log with these.
  const Duration patience = std::clamp<Duration>(2 * longest_stall_, 1s, 30s);
  for (const Suspect& suspect : suspects(unfinished_ns)) {
    const Duration stall((suspect.is_proven ? now_ns : unfinished_ns) - suspect.since_ns);
    if (stall < patience || is_reported(suspect.launch.id)) continue;
    report(suspect, UnfinishedReason::stalled);
    if (is_due(next_latest_ns_, 10min, now_ns)) write_latest();
  }
}

bool HangWatch::is_reported(uint32_t id) const {
  return std::ranges::any_of(reported_, [&](const Suspect& each) { return each.launch.id == id; });
}

void HangWatch::report(const Suspect& suspect, UnfinishedReason reason) {
  lines_.write_unfinished(launch_of(suspect.launch), reason, !suspect.is_first);
  if (!is_reported(suspect.launch.id)) reported_.push_back(suspect);
}

std::string HangWatch::give_up(UnfinishedReason reason) {
  std::vector<Suspect> named;
  if (reason == UnfinishedReason::exit) {
    named = suspects(INT64_MAX);
  } else {
    // A fault makes events unreadable, so any launch since the last look may be the one.
    for (const auto& [name, lane] : lanes_.all()) {
      if (lane->has_unconfirmed_launch()) named.push_back(last_of(lane));
    }
  }
  std::string names;
  for (const Suspect& suspect : named) {
    report(suspect, reason);
    names.append(names.empty() ? "" : ", ")
        .append(lines_.name_of(launch_of(suspect.launch).activity));
    if (!suspect.is_first) names += " or an untraced launch before it";
  }
  return names;
}

void HangWatch::write_latest() {
  for (const Sighting& launch : std::exchange(recent_, {})) {
    // Its line would say that it has ended.
    if (!is_reported(launch.id)) lines_.write_recent(launch_of(launch));
  }
}

}  // namespace gpuprofile::capture
