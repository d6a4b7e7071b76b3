#include "analysis/rules/locating.h"

#include <algorithm>

#include "analysis/lines/line_text.h"
#include "text/formatted.h"

namespace gpuprofile::tool::rules {
namespace {

std::vector<CodeLine> frames_at(const Places& places, OriginId id) {
  const Origin& origin = places.origin(id);
  return origin.stack ? places.frames_of(*origin.stack, origin.symbol()) : std::vector<CodeLine>();
}

std::vector<ThreadFrames> threads_since(const Profile& profile, ProcessId process,
                                        OptionalInt launch_ns) {
  // Stacks from before the launch are those of an earlier stall, which ended.
  const ThreadStacks::Moment* moment = profile.get<ThreadStacks>().last_of(process);
  if (moment == nullptr || moment->time_ns < launch_ns) return {};
  std::vector<ThreadFrames> threads;
  for (const auto& [thread, stack] : moment->threads) {
    if (auto frames = profile.places().frames_of(stack); !frames.empty())
      threads.push_back({thread, std::move(frames)});
  }
  std::ranges::stable_partition(threads, [](const ThreadFrames& each) {
    return std::ranges::any_of(each.frames, &CodeLine::is_users);
  });
  return threads;
}

std::optional<Instance> until_last_seen(const Profile& profile, ProcessId process,
                                        OptionalInt from_ns) {
  const OptionalInt seen_ns = profile.processes()[process].last_seen_ns;
  if (!from_ns || !seen_ns) return std::nullopt;
  return Instance{*from_ns, saturated(std::max<Total>(Total{*seen_ns} - *from_ns, 0)), process};
}

}  // namespace

Finding located(const Profile& profile, Finding finding, std::string_view lead,
                const Lines& lines) {
  if (lines.rows.empty()) return finding;
  const LineCost& row = lines.rows.front();
  finding.where = {.line = row.line,
                   .backward = 2 * row.cost.backward_ns > row.cost.ns,
                   .inferred = 2 * row.cost.inferred_ns > row.cost.ns};
  if (const auto inside = main_lines_inside(row); !inside.empty())
    finding.where->library = inside.front()->line;
  finding.text += formatted(" {} {}.", lead, lines_text(profile.places(), lines));
  return finding;
}

Finding located(const Profile& profile, Finding finding, std::string_view lead,
                const KernelSummary& kernel) {
  finding.example =
      profile.get<TypicalWork>().of(profile.names().id_of(kernel.base_name, kernel.symbol));
  return located(profile, std::move(finding), lead,
                 lines_of_work(profile, kernel.base_name, kernel.symbol));
}

Finding with_example_of(const Profile& profile, Finding finding, ProcessId process) {
  if (const Steps* steps = profile.get<Timeline>().steps_of(process)) {
    const Step& step = steps->typical();
    finding.example = {saturated(step.start_ns), saturated(step.time_ns), process};
  } else {
    finding.example = until_last_seen(profile, process, profile.processes()[process].first_seen_ns);
  }
  return finding;
}

Finding located_at_launch(const Profile& profile, Finding finding, ProcessId process,
                          const Stuck& stuck) {
  finding.example = until_last_seen(profile, process, stuck.launch_ns);
  finding.stack = frames_at(profile.places(), stuck.origin);
  finding.threads = threads_since(profile, process, stuck.launch_ns);
  return located(profile, std::move(finding), "It was launched at",
                 lines_of(profile.places(), stuck.origin));
}

Finding located_after_last_work(const Profile& profile, Finding finding, ProcessId process) {
  constexpr Total lingering_ns = 100'000'000;
  const OptionalInt idle_from_ns = profile.get<RankWork>().of(process).last.end_ns;
  finding.example = until_last_seen(
      profile, process, idle_from_ns ? idle_from_ns : profile.processes()[process].last_seen_ns);
  const OriginTimes samples = profile.get<Timeline>().last_samples_of(process);
  if (samples.total_ns() < lingering_ns) return finding;
  finding =
      located(profile, std::move(finding), "After its last work on the GPU, it sat at", samples);
  const auto longest = std::ranges::max(samples.entries(), {}, &OriginTimes::Entry::ns);
  if (2 * Total{longest.ns} > samples.total_ns())
    finding.stack = frames_at(profile.places(), longest.origin);
  return finding;
}

}  // namespace gpuprofile::tool::rules
