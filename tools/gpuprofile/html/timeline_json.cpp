#include <array>
#include <tuple>

#include "html/document.h"
#include "html/flames.h"
#include "html/glossary.h"
#include "text/json_writer.h"

namespace gpuprofile::tool::html {
namespace {

/// Only what a merged mark's longest span is called stands for all of it.
Look shown_look(const Mark& mark) { return mark.count == 1 ? mark.look : Look{mark.look.label}; }

class TimelineWriter {
 public:
  TimelineWriter(const Report& report, const Picture& picture, const Tracks& tracks)
      : report_(report),
        picture_(picture),
        tracks_(tracks),
        glossary_(report, picture, tracks),
        origin_ns_(picture.columns.from_ns) {}

  std::string text() {
    out_.object([&] {
      out_.field("origin_ns", origin_ns_);
      out_.field("whole_ns", picture_.columns.to_ns() - origin_ns_);
      out_.key("use").list(mean_use());
      out_.key("map").object([&] {
        out_.field("from_ns", picture_.map_columns.from_ns - origin_ns_);
        out_.field("column_ns", picture_.map_columns.width_ns);
      });
      out_.field("active_processes", picture_.active_processes);
      out_.key("spared").objects(picture_.spared, [&](const Window& each) { write_window(each); });
      write_examples();
      out_.key("flames").object([&] { write_flames(out_, report_.study.whole, glossary_); });
      if (const Profile* loop = report_.study.steady.get())
        out_.key("loop_flames").object([&] { write_flames(out_, *loop, glossary_); });
      enter_spared_looks();
      out_.key("processes").objects(picture_.order, [&](ProcessId id) { write_process(id); });
      glossary_.write(out_);
    });
    return out_.text();
  }

 private:
  /// For each column, the mean of the processes that did any work, from 0 to 100.
  std::vector<int64_t> mean_use() const {
    std::vector<int64_t> use(picture_.columns.count);
    int64_t working = 0;
    for (const ProcessId id : picture_.order) {
      const Activity& activity = picture_.processes[id].overall;
      if (activity.devices() == 0) continue;
      ++working;
      std::ranges::transform(use, activity.percents(activity.devices()), use.begin(), std::plus());
    }
    for (int64_t& sum : use) sum = sum > 0 ? (sum + working - 1) / working : 0;
    return use;
  }

  void write_window(const Window& window) {
    out_.field("from_ns", window.from_ns - origin_ns_);
    out_.field("to_ns", window.to_ns - origin_ns_);
  }

  /// One for each of the first findings. The rows of `processes` that those refer to may be cut.
  void write_examples() {
    constexpr size_t most = 2000;
    const std::span findings = report_.findings;
    const auto write_example = [&](const Finding& finding) {
      if (finding.where) glossary_.stacks().frame_of(finding.where->line);
      if (finding.where && finding.where->library)
        glossary_.stacks().frame_of(*finding.where->library);
      for (const CodeLine& frame : finding.stack) glossary_.stacks().frame_of(frame);
      if (!finding.example || !picture_.processes[finding.example->process].has_lanes) return;
      out_.field("process_index", report_.profile.processes()[finding.example->process].index);
      write_window(picture_.window_of(*finding.example));
    };
    out_.key("examples").objects(findings.first(std::min(findings.size(), most)), write_example);
  }

  void enter_spared_looks() {
    for (const LanePicture& lane : picture_.lanes) {
      if (!lane.marks) continue;
      for (const std::vector<Mark>& row : lane.marks->rows()) {
        for (const Mark& mark : row) {
          if (mark.setting.is_spared) glossary_.look_of(mark.look);
        }
      }
    }
  }

  /// As the tracks number them: the host's by thread, and then each device's.
  std::vector<size_t> lanes_of(ProcessId id, bool curves) const {
    std::vector<size_t> lanes;
    if (!picture_.processes[id].has_lanes) return lanes;
    for (size_t number = 0; number < picture_.lanes.size(); ++number) {
      const LanePicture& lane = picture_.lanes[number];
      if (lane.key.process == id && (curves ? lane.curve.has_value() : lane.marks.has_value()))
        lanes.push_back(number);
    }
    std::ranges::sort(lanes, {}, [&](size_t number) {
      const LaneKey& key = picture_.lanes[number].key;
      return std::tuple(key.device, key.device ? 0 : key.id, key.kind, key.id);
    });
    return lanes;
  }

  void write_process(ProcessId id) {
    const ProcessPicture& process = picture_.processes[id];
    const size_t devices = process.busy.devices();
    out_.field("process_index", process.summary->index);
    out_.field("label", process.summary->label());
    out_.field("rank", process.summary->process.rank);
    JSON_MEMBERS(out_, process, run, shift_ns);
    if (process.stuck_ns) {
      out_.key("stuck").object([&] {
        write_window({*process.stuck_ns, process.last_ns + process.shift_ns});
        out_.field("in_collective", process.is_stuck_in_collective);
      });
    }
    if (picture_.order.size() > 1) {
      out_.key("busy").list(process.busy.percents(devices));
      if (!process.has_summaries) out_.key("computing").list(process.computing.percents(devices));
    }
    out_.key("lanes").objects(lanes_of(id, false), [&](size_t number) {
      write_lane(tracks_.lanes()[number], *picture_.lanes[number].marks, *process.summary);
    });
    out_.key("curves").objects(lanes_of(id, true), [&](size_t number) {
      write_curve(picture_.lanes[number].key, *picture_.lanes[number].curve);
    });
  }

  void write_lane(const Lane& lane, const MarkRows& marks, const ProcessSummary& process) {
    const LaneKey& key = lane.key;
    out_.field("kind", word_for(key.kind));
    out_.field("device", key.device);
    if (key.id == LaneKey::others) {
      out_.field("id", "others");
    } else if (key.id != LaneKey::unknown) {
      out_.field("id", std::to_string(key.id));
    }
    if (const auto name = process.thread_names.find(key.id);
        !key.device && name != process.thread_names.end())
      out_.field("thread_name", name->second);
    if (!lane.fed.empty())
      out_.field("feeds", std::ranges::max_element(lane.fed, {}, [](auto each) {
                            return each.second;
                          })->first);
    out_.field("count", marks.spans());
    out_.key("rows").objects(marks.rows(), [&](const auto& row) { write_row(row, key.kind); });
  }

  /// `marks` has three numbers for each: the gap before it, its length and its look. `merged` has
  /// three for each that is more than one plain span: its place, its count and its busy time.
  /// `others` has each one's Span::other, or null. If that is a time, it counts from the start.
  void write_row(const std::vector<Mark>& row, LaneKind kind) {
    const bool is_time = kind == LaneKind::stream || kind == LaneKind::launches;
    const bool has_others = is_time || kind == LaneKind::steps || kind == LaneKind::collectives;
    std::vector<int64_t> marks;
    std::vector<int64_t> merged;
    std::vector<OptionalInt> others;
    for (int64_t previous_ns = origin_ns_; const Mark& mark : row) {
      const int64_t length_ns = mark.end_ns - mark.start_ns;
      if (mark.count > 1 || mark.busy_ns != length_ns)
        merged.insert(merged.end(), {std::ssize(marks) / 3, mark.count, mark.busy_ns});
      marks.insert(marks.end(),
                   {mark.start_ns - previous_ns, length_ns, glossary_.look_of(shown_look(mark))});
      previous_ns = mark.end_ns;
      if (!has_others) continue;
      others.emplace_back();
      if (mark.count == 1 && mark.other != Span::no_other)
        others.back() = mark.other - (is_time ? mark.start_ns : 0);
    }
    out_.key("marks").list(marks);
    out_.key("merged").list(merged);
    out_.key("others").list(others);
  }

  /// Each value lasts until the next time. It is null where nothing was read.
  void write_curve(const LaneKey& key, const Curve& curve) {
    const std::string& name = tracks_.counter_name(key.id);
    const Counter* counter = tracks_.counter(name);
    const bool is_amount = counter != nullptr && counter->combine == Combine::sum;
    std::vector<int64_t> times;
    std::vector<std::optional<double>> values;
    for (const Curve::Point& point : curve.points()) {
      if (!times.empty() && times.back() == point.start_ns - origin_ns_) {
        times.pop_back();
        values.pop_back();
      }
      times.insert(times.end(), {point.start_ns - origin_ns_, point.end_ns - origin_ns_});
      values.insert(values.end(), {is_amount ? point.per_second() : point.mean(), std::nullopt});
    }
    out_.field("name", name);
    out_.field("unit", counter == nullptr ? "" : counter->unit + (is_amount ? "/second" : ""));
    out_.field("device", key.device);
    out_.field("readings_per_point", curve.readings_per_point());
    out_.key("times").list(times);
    out_.key("values").list(values);
  }

  const Report& report_;
  const Picture& picture_;
  const Tracks& tracks_;
  Glossary glossary_;
  int64_t origin_ns_;
  JsonWriter out_{JsonLimits{.text_bytes = Tracks::max_label_bytes, .is_packed = true}};
};

}  // namespace

std::string timeline_json(const Report& report, const Picture& picture, const Tracks& tracks) {
  return TimelineWriter(report, picture, tracks).text();
}

}  // namespace gpuprofile::tool::html
