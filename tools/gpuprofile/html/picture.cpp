#include "html/picture.h"

#include <algorithm>

#include "analysis/cluster/clocks.h"
#include "analysis/cluster/runs.h"

namespace gpuprofile::tool::html {
namespace {

constexpr size_t max_columns = 600;

/// By the first host's clock, if the offset is known.
std::optional<Total> epoch_of(const Process& process, const std::vector<HostClock>& clocks) {
  if (!process.epoch_ns) return std::nullopt;
  const auto clock = std::ranges::find(clocks, process.host, &HostClock::host);
  return Total{*process.epoch_ns} - (clock == clocks.end() ? 0 : clock->offset_ns.value_or(0));
}

void line_up(const Run& run, const Profile& profile, Picture& picture) {
  const std::vector<HostClock> clocks = clocks_of(run, profile);
  const int64_t number =
      picture.order.empty() ? 0 : picture.processes[picture.order.back()].run + 1;
  Total first_ns = INT64_MAX;
  for (const ProcessSummary* member : run.members)
    first_ns = std::min(first_ns, epoch_of(member->process, clocks).value_or(first_ns));
  for (const ProcessSummary* member : run.members) {
    ProcessPicture& process = picture.processes[member->id];
    if (!process.is_active) continue;
    ++picture.active_processes;
    process.summary = member;
    process.run = number;
    process.shift_ns =
        bounded_length(epoch_of(member->process, clocks).value_or(first_ns) - first_ns);
    process.last_ns = bounded_time(member->last_seen_ns.value_or(0));
    if (picture.order.size() < Picture::max_processes) picture.order.push_back(member->id);
  }
}

/// Ranks that a finding names, and then the first.
void choose_processes(const Report& report, Picture& picture) {
  size_t chosen = 0;
  const auto choose = [&](auto&& is_wanted) {
    for (const ProcessId id : picture.order) {
      ProcessPicture& process = picture.processes[id];
      if (chosen == Picture::max_processes_with_lanes) return;
      if (process.has_lanes || !is_wanted(process.summary->process)) continue;
      process.has_lanes = true;
      ++chosen;
    }
  };
  for (const Finding& finding : report.findings) {
    choose([&](const Process& process) {
      return finding.rank && finding.rank == process.rank &&
             (finding.job.empty() || finding.job == process.job);
    });
  }
  choose([](const Process& /*any*/) { return true; });
}

/// Counters do not count: they are read long before the first launch, and after the last.
void lay_columns(const Tracks& tracks, Picture& picture) {
  if (picture.order.empty()) return;
  int64_t from_ns = INT64_MAX;
  int64_t to_ns = INT64_MIN;
  for (const Lane& lane : tracks.lanes()) {
    if (lane.key.kind == LaneKind::counter) continue;
    const ProcessPicture& process = picture.processes[lane.key.process];
    from_ns = std::min(from_ns, lane.first_ns + process.shift_ns);
    to_ns = std::max(to_ns, lane.last_ns + process.shift_ns);
    if (lane.is_stuck) to_ns = std::max(to_ns, process.last_ns + process.shift_ns);
  }
  const auto count =
      static_cast<int64_t>(std::min(Picture::max_cells / picture.order.size(), max_columns));
  const int64_t length_ns = std::max<int64_t>(to_ns - from_ns, 1);
  const int64_t width_ns = (length_ns + count - 1) / count;
  picture.columns = {from_ns, width_ns, static_cast<size_t>((length_ns + width_ns - 1) / width_ns)};
  for (ProcessPicture& process : picture.processes)
    process.busy = process.computing = Activity(picture.columns);
}

void lay_lanes(const Tracks& tracks, Picture& picture) {
  const auto is_drawn = [&](const Lane& lane) {
    const bool mixes_counters =
        lane.key.kind == LaneKind::counter && lane.key.id == LaneKey::others;
    return picture.processes[lane.key.process].has_lanes && !mixes_counters;
  };
  std::vector<int64_t> marks;
  std::vector<int64_t> points;
  for (const Lane& lane : tracks.lanes()) {
    if (is_drawn(lane)) (lane.key.kind == LaneKind::counter ? points : marks).push_back(lane.spans);
  }
  const int64_t marks_each = fair_share(marks, Picture::max_marks);
  const int64_t points_each = fair_share(points, Picture::max_points);
  for (const Lane& lane : tracks.lanes()) {
    LanePicture& drawn = picture.lanes.emplace_back(LanePicture{.key = lane.key});
    if (!is_drawn(lane)) continue;
    if (lane.key.kind == LaneKind::counter) {
      drawn.curve.emplace(lane, points_each);
    } else {
      drawn.marks.emplace(lane, marks_each);
    }
  }
}

void draw_span(Span span, const Tracks& tracks, Picture& picture) {
  LanePicture& lane = picture.lanes[span.lane];
  ProcessPicture& process = picture.processes[lane.key.process];
  const bool ended = span.length_ns != Span::unended;
  if (!ended) span.length_ns = bounded_length(Total{process.last_ns} - span.start_ns);
  span.start_ns += process.shift_ns;
  if (lane.marks) lane.marks->add(span);
  if (lane.curve) lane.curve->add(span);

  const int64_t device = lane.key.device.value_or(0);
  if (lane.key.kind == LaneKind::stream && ended) {
    process.busy.add(device, span);
    if (tracks.label(span.label).role == Role::compute) process.computing.add(device, span);
  } else if (lane.key.kind == LaneKind::summarised) {
    process.busy.spread(device, span);
    process.has_summaries = true;
  }
}

}  // namespace

Picture picture_of(const Report& report, Tracks& tracks) {
  const auto& processes = report.profile.processes();
  for (const ProcessSummary& each : processes.all()) {
    for (const Stuck& stuck : report.profile.get<UnfinishedWork>().of(each.id))
      tracks.add(each.id, stuck);
  }
  Picture picture;
  picture.processes.resize(processes.size());
  for (const Lane& lane : tracks.lanes())
    picture.processes[lane.key.process].is_active |= lane.key.kind != LaneKind::counter;
  for (const Run& run : runs_of(processes)) line_up(run, report.profile, picture);
  choose_processes(report, picture);
  lay_columns(tracks, picture);
  lay_lanes(tracks, picture);
  tracks.drain([&](const Span& span) { draw_span(span, tracks, picture); });
  return picture;
}

}  // namespace gpuprofile::tool::html
