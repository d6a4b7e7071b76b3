// What the host does that leaves the GPU idle.
#include "analysis/blind_spots.h"
#include "analysis/lines/line_text.h"
#include "analysis/rules/locating.h"
#include "analysis/rules/rules.h"
#include "analysis/rules/stakes.h"
#include "text/columns.h"
#include "text/formatted.h"

namespace gpuprofile::tool::rules {
namespace {

std::string brief_name(const Profile& profile, NameId id) {
  return shortened(printable(profile.names()[id].text), 50);
}

std::string in_range(const Profile& profile, RangeId range) {
  return range == RangeTree::root ? "" : ", in range " + profile.ranges().path_text(range);
}

/// The pauses with these causes that keep coming back.
struct Habit {
  Recurrence all;
  Pause worst{};
  Recurrence worst_times;
  const GapOrigins* worst_origins = nullptr;
};

std::optional<Habit> habit_of(const Profile& profile, std::initializer_list<Cause> causes) {
  if (!doubt_about_gaps(profile).empty()) return std::nullopt;
  Habit habit;
  for (const auto& [pause, cost] : profile.get<Timeline>().idle().pauses()) {
    Recurrence times = cost.times;
    if (times.count < fewest_repeats || std::ranges::count(causes, pause.cause) == 0) continue;
    // The longest may be a checkpoint or the program's start, so it counts as one of the others.
    times.ns = (times.ns - times.longest_ns) * times.count / (times.count - 1);
    habit.all.count += times.count;
    habit.all.ns += times.ns;
    if (times.ns <= habit.worst_times.ns) continue;
    habit.worst = pause;
    habit.worst_times = times;
    habit.worst_origins = &cost.usual;
  }
  return matters(profile, habit.all.ns) ? std::optional(habit) : std::nullopt;
}

/// "200 times for 15.2 ms each, between a and b, in range r"
std::string where_and_when(const Profile& profile, const Habit& habit) {
  return formatted("{} times for {} each, between {} and {}{}", grouped(habit.worst_times.count),
                   time_text(habit.worst_times.ns / habit.worst_times.count),
                   brief_name(profile, habit.worst.before), brief_name(profile, habit.worst.after),
                   in_range(profile, habit.worst.range));
}

/// How much of those times host samples show inside PyTorch's DataLoader.
Total in_data_loader_ns(const Places& places, const OriginTimes& times) {
  const auto loads_data = [](const CodeLine& frame) {
    return frame.file.find("/torch/utils/data/") != std::string_view::npos;
  };
  Total loading_ns = 0;
  for (const auto& [id, ns] : times.entries()) {
    const Origin& origin = places.origin(id);
    if (origin.is_host_sample() && std::ranges::any_of(places.frames_of(*origin.stack), loads_data))
      loading_ns += ns;
  }
  return loading_ns;
}

/// With the lines on either side of the pause, of which the second is its `where`.
Finding located_between(const Profile& profile, Finding finding, const GapOrigins& pause) {
  const std::string before = lines_text(profile.places(), lines_of(profile.places(), pause.before));
  const Lines after = lines_of(profile.places(), pause.after);
  if (!before.empty()) finding.text += formatted(" The gap follows the launch at {}.", before);
  return located(profile, std::move(finding), "It ends with the launch at", after);
}

}  // namespace

std::vector<Finding> host_bound(const Profile& profile) {
  const std::optional<Habit> habit = habit_of(profile, {Cause::host});
  if (!habit) return {};
  const OriginTimes& origins = habit->worst_origins->credited;
  const Lines sampled = sampled_lines_of(profile.places(), origins);
  const Total sampled_ns = sampled.total.ns - sampled.rest.ns;
  // Without samples, an upload after the pause is the only sign of what the host was doing.
  const bool loads_data = sampled_ns > 0
                              ? 2 * in_data_loader_ns(profile.places(), origins) > sampled_ns
                              : profile.names()[habit->worst.after].text.starts_with("memcpyHto");
  const Finding finding{
      .text = formatted("The GPU sat idle while the host did other work: {}. {}",
                        where_and_when(profile, *habit),
                        loads_data ? "It is waiting for its input. Load data ahead, on other "
                                     "threads (PyTorch: the DataLoader's num_workers)."
                                   : "Move that work to another thread, or queue the next "
                                     "launches before it."),
      .at_stake_ns = habit->all.ns};
  return {sampled_ns > 0 ? located(profile, finding, "The host was at", sampled)
                         : located_between(profile, finding, *habit->worst_origins)};
}

std::vector<Finding> alloc_in_loop(const Profile& profile) {
  const std::optional<Habit> habit = habit_of(profile, {Cause::alloc, Cause::free});
  if (!habit) return {};
  const Finding finding{
      .text = formatted("The GPU sat idle while the host allocated and freed memory: it {} {}. "
                        "Allocate once, before the loop, or from a pool with cudaMallocAsync.",
                        habit->worst.cause == Cause::free ? "freed" : "allocated",
                        where_and_when(profile, *habit)),
      .at_stake_ns = habit->all.ns};
  return {located(profile, finding, "That is at", habit->worst_origins->credited)};
}

std::vector<Finding> wait_in_loop(const Profile& profile) {
  const std::pair<const WaitSite, WaitCost>* worst = nullptr;
  Total idle_ns = 0;
  for (const auto& each : profile.get<Timeline>().idle().waits()) {
    if (each.second.blocked.count < fewest_repeats) continue;
    idle_ns += each.second.idle_ns;
    if (worst == nullptr || each.second.idle_ns > worst->second.idle_ns) worst = &each;
  }
  if (worst == nullptr || !doubt_about_gaps(profile).empty()) return {};
  const auto& [site, cost] = *worst;
  const std::string text = formatted(
      "The host waited in {} {} times for {} each{}, {}, and so had nothing queued for the GPU. {}",
      brief_name(profile, site.call), grouped(cost.blocked.count),
      time_text(cost.blocked.ns / cost.blocked.count), in_range(profile, site.range),
      site.reads_back ? "to read one value back, as .item() does"
                      : "for " + brief_name(profile, site.work),
      site.reads_back ? "Keep the value on the GPU, and read it after the loop."
                      : "Wait once, after the loop: a stream keeps its work in order anyway.");
  return if_it_matters(profile, {.text = text, .at_stake_ns = idle_ns}, "It waits at",
                       cost.origins);
}

std::vector<Finding> launch_bound(const Profile& profile) {
  constexpr int64_t fewest_launches = 100;
  const Recurrence& gaps = profile.get<Timeline>().idle().between_launches();
  if (gaps.count < fewest_launches || !doubt_about_gaps(profile).empty()) return {};
  return if_it_matters(
      profile,
      {.text = formatted("Kernels end faster than they can be launched: the GPU waited for {} of "
                         "them, {} each. Capture the sequence in a CUDA graph, and replay that.",
                         grouped(gaps.count), time_text(gaps.ns / gaps.count)),
       .at_stake_ns = gaps.ns},
      "They are launched at", profile.get<Timeline>().idle().late_launches());
}

}  // namespace gpuprofile::tool::rules
