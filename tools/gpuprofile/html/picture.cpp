#include "html/picture.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/cluster/runs.h"
#include "analysis/lines/line_totals.h"
#include "html/sparing.h"

namespace gpuprofile::tool::html {
namespace {

constexpr int64_t max_columns = 600;

void line_up(const Run& run, const Profile& profile, Picture& picture) {
  const int64_t number =
      picture.order.empty() ? 0 : picture.processes[picture.order.back()].run + 1;
  for (const ProcessSummary* member : run.members) {
    ProcessPicture& process = picture.processes[member->id];
    if (!process.is_active) continue;
    process.summary = member;
    process.run = number;
    process.shift_ns = bounded_length(profile.shift_ns(member->id));
    process.last_ns = bounded_time(member->last_seen_ns.value_or(0));
    picture.order.push_back(member->id);
  }
}

/// Lanes go to those that a finding names, and then to the first.
void choose_processes(const Report& report, Picture& picture) {
  size_t chosen = 0;
  const auto choose = [&](auto&& is_wanted) {
    for (const ProcessId id : picture.order) {
      ProcessPicture& process = picture.processes[id];
      if (chosen == Picture::max_processes_with_lanes) return;
      if (process.has_lanes || !is_wanted(*process.summary)) continue;
      process.has_lanes = true;
      ++chosen;
    }
  };
  for (const Finding& finding : report.findings) {
    choose([&](const ProcessSummary& each) {
      if (finding.example) return finding.example->process == each.id;
      return finding.rank && finding.rank == each.process.rank &&
             (finding.job.empty() || finding.job == each.process.job);
    });
  }
  choose([](const ProcessSummary& /*any*/) { return true; });
  picture.active_processes = std::ssize(picture.order);
  std::erase_if(picture.order, [&](ProcessId id) {
    return !picture.processes[id].has_lanes && ++chosen > Picture::max_processes;
  });
}

void widen(Window& window, const Window& part) {
  window = {std::min(window.from_ns, part.from_ns), std::max(window.to_ns, part.to_ns)};
}

/// From the first to the last of what is in such lanes. It is reversed if there is nothing.
Window extent_of(const Tracks& tracks, const Picture& picture, auto&& is_such) {
  Window extent{INT64_MAX, INT64_MIN};
  for (const Lane& lane : tracks.lanes()) {
    const ProcessPicture& process = picture.processes[lane.key.process];
    if (!is_such(lane.key) || lane.spans == 0 || process.summary == nullptr) continue;
    const int64_t last_ns = lane.is_stuck ? std::max(lane.last_ns, process.last_ns) : lane.last_ns;
    widen(extent, {lane.first_ns + process.shift_ns, last_ns + process.shift_ns});
  }
  return extent;
}

/// Counters do not count: they are read long before the first launch, and after the last.
Window whole_run(const Report& report, const Tracks& tracks, const Picture& picture) {
  Window whole =
      extent_of(tracks, picture, [](const LaneKey& key) { return key.kind != LaneKind::counter; });
  for (const Finding& finding : report.findings) {
    if (finding.example && picture.processes[finding.example->process].has_lanes)
      widen(whole, picture.window_of(*finding.example));
  }
  return whole;
}

/// Empty unless every process has a steady loop.
OptionalInt start_of_loops(const Profile& profile, const Picture& picture) {
  OptionalInt from_ns;
  for (const ProcessId id : picture.order) {
    const Steps* steps = profile.get<Timeline>().steps_of(id);
    if (steps == nullptr || !steps->phases) return std::nullopt;
    const int64_t own_ns = picture.window_of({steps->phases->steady.start_ns, 0, id}).from_ns;
    from_ns = std::min(from_ns.value_or(own_ns), own_ns);
  }
  return from_ns;
}

void lay_columns(const Report& report, const Tracks& tracks, Picture& picture) {
  const auto [from_ns, to_ns] = whole_run(report, tracks, picture);
  picture.columns = Columns::between(from_ns, to_ns, max_columns);
  const auto is_work = [](const LaneKey& key) {
    return key.device && key.kind != LaneKind::counter;
  };
  const int64_t work_ends_ns = std::max(extent_of(tracks, picture, is_work).to_ns, from_ns);
  picture.map_columns = Columns::between(
      std::clamp(start_of_loops(report.profile, picture).value_or(from_ns), from_ns, work_ends_ns),
      work_ends_ns, std::min<int64_t>(Picture::max_cells / picture.order.size(), max_columns));
  for (const ProcessId id : picture.order) {
    ProcessPicture& process = picture.processes[id];
    process.overall = Activity(picture.columns);
    process.busy = process.computing = Activity(picture.map_columns);
  }
}

void lay_lanes(const Report& report, const Tracks& tracks, Picture& picture) {
  const auto is_drawn = [&](const Lane& lane) {
    const bool mixes_counters =
        lane.key.kind == LaneKind::counter && lane.key.id == LaneKey::others;
    return picture.processes[lane.key.process].has_lanes && !mixes_counters && lane.spans > 0;
  };
  std::vector<int64_t> marks;
  std::vector<int64_t> points;
  for (const Lane& lane : tracks.lanes()) {
    if (is_drawn(lane)) (lane.key.kind == LaneKind::counter ? points : marks).push_back(lane.spans);
  }
  const bool fits = std::reduce(marks.begin(), marks.end()) <= Picture::max_marks;
  const int64_t marks_each =
      fair_share(marks, Picture::max_marks - (fits ? 0 : Picture::max_spared_marks));
  if (!fits) {
    const auto thinned = std::ranges::count_if(marks, [&](int64_t n) { return n > marks_each; });
    picture.spared =
        spared_windows(report, picture, tracks.census(), Picture::max_spared_marks, 3 * thinned);
  }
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

/// Takes the spans in the order of their starts.
class Painter {
 public:
  Painter(const Places& places, const Tracks& tracks, Picture& picture)
      : places_(places), tracks_(tracks), picture_(picture) {}

  void add(Span span) {
    LanePicture& lane = picture_.lanes[span.lane];
    ProcessPicture& process = picture_.processes[lane.key.process];
    if (span.length_ns == Span::share_of_gap) {
      if (lane.marks)
        lane.shares.push_back(
            {static_cast<Cause>(span.other), span.look.origin, static_cast<Total>(span.value)});
      return;
    }
    const bool ended = span.length_ns != Span::unended;
    if (!ended) span.length_ns = bounded_length(Total{process.last_ns} - span.start_ns);
    span.start_ns += process.shift_ns;
    if (lane.key.kind == LaneKind::stream || lane.key.kind == LaneKind::launches)
      span.other += span.other != Span::no_other ? process.shift_ns : 0;
    if (lane.curve) lane.curve->add(span);
    if (lane.marks) add_mark(lane, *lane.marks, span, ended);
    add_activity(process, lane.key, span, ended);
  }

 private:
  void add_mark(LanePicture& lane, MarkRows& marks, const Span& span, bool ended) {
    Mark* mark = marks.add(span, marks.merges() ? setting_of(lane.key, span, ended) : Setting());
    if (mark != nullptr && !lane.shares.empty())
      mark->look.blame = picture_.blames.number_of(blame_of(lane.shares));
    lane.shares.clear();
  }

  Setting setting_of(const LaneKey& key, const Span& span, bool ended) {
    const std::vector<Window>& all = picture_.spared;
    const auto next_from = [&](int64_t ns) {
      return std::ranges::lower_bound(all, ns, {}, &Window::to_ns);
    };
    const auto touches = [&](int64_t from_ns, int64_t to_ns) {
      const auto next = next_from(from_ns);
      return next != all.end() && next->from_ns <= to_ns;
    };
    const bool is_wanted = !ended || touches(span.start_ns, span.end_ns()) ||
                           (key.kind == LaneKind::launches && touches(span.other, span.other));
    if (spared_left_ == 0) return {};
    spared_left_ -= is_wanted ? 1 : 0;
    return {is_wanted, static_cast<size_t>(next_from(span.start_ns) - all.begin())};
  }

  Blame blame_of(const std::vector<GapShare>& shares) const {
    constexpr size_t most_lines = 3;
    Gap gap{.shares = shares};
    gap.causes[shares.front().cause] = 1;
    const Lines lines = lines_of_gap(places_, gap);
    Blame blame;
    for (const LineCost& row : std::span(lines.rows).first(std::min(lines.rows.size(), most_lines)))
      blame.emplace_back(row.line, std::llround(1000 * ratio(row.cost.ns, lines.total.ns)));
    return blame;
  }

  void add_activity(ProcessPicture& process, const LaneKey& key, const Span& span,
                    bool ended) const {
    const int64_t device = key.device.value_or(0);
    if (key.kind == LaneKind::summarised) {
      process.overall.spread(device, span);
      process.busy.spread(device, span);
      process.has_summaries = true;
    }
    if (key.kind != LaneKind::stream) return;
    const bool computes = tracks_.label(span.look.label).role == Role::compute;
    if (ended) {
      process.overall.add(device, span);
      process.busy.add(device, span);
      if (computes) process.computing.add(device, span);
    } else if (!process.stuck_ns || (!computes && !process.is_stuck_in_collective)) {
      process.stuck_ns = span.start_ns;
      process.is_stuck_in_collective = !computes;
    }
  }

  const Places& places_;
  const Tracks& tracks_;
  Picture& picture_;
  /// The windows were chosen by an estimate, which a log may be made to defeat.
  int64_t spared_left_ = Picture::max_spared_marks * 5 / 4;
};

}  // namespace

Window Picture::window_of(const Instance& instance) const {
  const int64_t from_ns = bounded_time(instance.start_ns) + processes[instance.process].shift_ns;
  return {from_ns, from_ns + bounded_length(instance.span_ns)};
}

Picture picture_of(const Report& report, Tracks& tracks) {
  const Profile& profile = report.profile;
  for (const ProcessSummary& each : profile.processes().all()) {
    for (const Stuck& stuck : profile.get<UnfinishedWork>().of(each.id))
      tracks.add(each.id, stuck, profile.origins());
    if (const Steps* steps = profile.get<Timeline>().steps_of(each.id)) tracks.add(each.id, *steps);
  }
  Picture picture;
  picture.processes.resize(profile.processes().size());
  for (const Lane& lane : tracks.lanes())
    picture.processes[lane.key.process].is_active |= lane.key.kind != LaneKind::counter;
  for (const Run& run : runs_of(profile.processes())) line_up(run, profile, picture);
  if (picture.order.empty()) return picture;
  choose_processes(report, picture);
  lay_columns(report, tracks, picture);
  lay_lanes(report, tracks, picture);
  Painter painter(profile.places(), tracks, picture);
  tracks.drain([&](const Span& span) { painter.add(span); });
  return picture;
}

}  // namespace gpuprofile::tool::html
