#include <array>
#include <tuple>

#include "html/document.h"
#include "text/json_writer.h"

namespace gpuprofile::tool::html {
namespace {

/// The labels that marks use, numbered from 0 as they are met.
class UsedLabels {
 public:
  static constexpr size_t max_bytes = 1'000'000;
  static constexpr int64_t left_out = -1;

  explicit UsedLabels(const Tracks& tracks) : tracks_(tracks) {}

  int64_t number_of(NameId id) {
    const auto [found, is_new] = numbers_.try_emplace(id, left_out);
    if (is_new && bytes_ < max_bytes) {
      const Name& label = tracks_.label(id);
      JsonWriter trial(JsonLimits{.text_bytes = Tracks::max_label_bytes});
      trial.list(std::array{label.text, label.symbol});
      bytes_ += embedded_size(trial.text());
      found->second = std::ssize(texts_);
      texts_.push_back(label.text);
      symbols_.push_back(label.symbol);
    }
    return found->second;
  }

  void write(JsonWriter& out) const {
    out.key("labels").list(texts_);
    out.key("symbols").list(symbols_);
  }

 private:
  const Tracks& tracks_;
  std::unordered_map<NameId, int64_t> numbers_;
  std::vector<std::string_view> texts_;
  std::vector<std::string_view> symbols_;
  size_t bytes_ = 0;
};

class TimelineWriter {
 public:
  TimelineWriter(const Picture& picture, const Tracks& tracks)
      : picture_(picture), tracks_(tracks), labels_(tracks), origin_ns_(picture.columns.from_ns) {}

  std::string text() {
    out_.object([&] {
      out_.field("origin_ns", origin_ns_);
      out_.field("column_ns", picture_.columns.width_ns);
      out_.field("columns", Total{picture_.columns.count});
      out_.field("active_processes", picture_.active_processes);
      out_.key("processes").objects(picture_.order, [&](ProcessId id) { write_process(id); });
      labels_.write(out_);
    });
    return out_.text();
  }

 private:
  /// The host's by thread, and then each device's.
  std::vector<const LanePicture*> lanes_of(ProcessId id, bool curves) const {
    std::vector<const LanePicture*> lanes;
    if (!picture_.processes[id].has_lanes) return lanes;
    for (const LanePicture& lane : picture_.lanes) {
      if (lane.key.process == id && (curves ? lane.curve.has_value() : lane.marks.has_value()))
        lanes.push_back(&lane);
    }
    std::ranges::sort(lanes, {}, [](const LanePicture* lane) {
      const LaneKey& key = lane->key;
      constexpr auto kinds = words_of(LaneKind{});
      const auto place =
          std::ranges::find(kinds, key.kind, &EnumWord<LaneKind>::first) - kinds.begin();
      return std::tuple(key.device, key.device ? 0 : key.id, place, key.id);
    });
    return lanes;
  }

  void write_process(ProcessId id) {
    const ProcessPicture& process = picture_.processes[id];
    const size_t devices = process.busy.devices();
    out_.field("label", process.summary->label());
    out_.field("rank", process.summary->process.rank);
    out_.field("run", process.run);
    out_.field("shift_ns", process.shift_ns);
    out_.key("busy").list(process.busy.percents(devices));
    if (!process.has_summaries) out_.key("computing").list(process.computing.percents(devices));
    out_.key("lanes").objects(lanes_of(id, false), [&](const LanePicture* lane) {
      if (lane->marks) write_lane(lane->key, *lane->marks);
    });
    out_.key("curves").objects(lanes_of(id, true), [&](const LanePicture* lane) {
      if (lane->curve) write_curve(lane->key, *lane->curve);
    });
  }

  void write_lane(const LaneKey& key, const MarkRows& marks) {
    out_.field("kind", word_for(key.kind));
    out_.field("device", key.device);
    if (key.id == LaneKey::others) {
      out_.field("id", "others");
    } else if (key.id != LaneKey::unknown) {
      out_.field("id", std::to_string(key.id));
    }
    out_.field("count", marks.spans());
    out_.key("detail").list(
        std::array{marks.detail_from_ns() - origin_ns_, marks.detail_to_ns() - origin_ns_});
    out_.key("rows").objects(marks.rows(), [&](const auto& row) { write_row(row); });
  }

  /// `marks` has three numbers for each: the gap before it, its length and its label. `merged` has
  /// three for each that is more than one plain span: its place, its count and its busy time.
  void write_row(const std::vector<Mark>& row) {
    std::vector<int64_t> marks;
    std::vector<int64_t> merged;
    for (int64_t previous_ns = origin_ns_; const Mark& mark : row) {
      const int64_t length_ns = mark.end_ns - mark.start_ns;
      if (mark.count > 1 || mark.busy_ns != length_ns)
        merged.insert(merged.end(), {std::ssize(marks) / 3, mark.count, mark.busy_ns});
      marks.insert(marks.end(),
                   {mark.start_ns - previous_ns, length_ns, labels_.number_of(mark.label)});
      previous_ns = mark.end_ns;
    }
    out_.key("marks").list(marks);
    out_.key("merged").list(merged);
  }

  void write_curve(const LaneKey& key, const Curve& curve) {
    const std::string& name = tracks_.counter_name(key.id);
    const Counter* counter = tracks_.counter(name);
    const bool is_amount = counter != nullptr && counter->combine == Combine::sum;
    std::vector<int64_t> times;
    std::vector<double> values;
    for (const Curve::Point& point : curve.points()) {
      times.push_back(point.start_ns - origin_ns_);
      values.push_back(is_amount ? point.per_second() : point.mean());
    }
    out_.field("name", name);
    out_.field("unit", counter == nullptr ? "" : counter->unit + (is_amount ? "/second" : ""));
    out_.field("device", key.device);
    out_.field("readings_per_point", curve.readings_per_point());
    out_.key("times").list(times);
    out_.key("values").list(values);
  }

  const Picture& picture_;
  const Tracks& tracks_;
  UsedLabels labels_;
  int64_t origin_ns_;
  JsonWriter out_{JsonLimits{.text_bytes = Tracks::max_label_bytes}};
};

}  // namespace

std::string timeline_json(const Picture& picture, const Tracks& tracks) {
  return TimelineWriter(picture, tracks).text();
}

}  // namespace gpuprofile::tool::html
