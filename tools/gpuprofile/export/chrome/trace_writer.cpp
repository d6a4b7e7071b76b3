#include "export/chrome/trace_writer.h"

#include <algorithm>
#include <set>

#include "cli/command.h"
#include "text/formatted.h"

namespace gpuprofile::tool::chrome {
namespace {

/// Rounded down so far that ranks which are exported one by one share it, and no further than lets
/// a double hold microseconds since then to the nanosecond.
int64_t base_time_ns(const Processes& processes) {
  constexpr int64_t unit_ns = 1'000'000'000'000'000;
  OptionalInt first_ns;
  for (const ProcessSummary* summary : processes.sorted_with_helpers()) {
    if (const OptionalInt epoch_ns = summary->process.epoch_ns)
      first_ns = std::min(first_ns.value_or(*epoch_ns), *epoch_ns);
  }
  return first_ns.value_or(0) / unit_ns * unit_ns;
}

std::string microseconds(Total ns) {
  const Total size = ns < 0 ? -ns : ns;
  return formatted("{}{}.{:03}", ns < 0 ? "-" : "", size / 1000, size % 1000);
}

std::string group_name(const ProcessSummary& summary, OptionalInt device) {
  if (!device) return summary.full_label();
  const auto known = summary.devices.find(*device);
  const bool named = known != summary.devices.end() && !known->second.name.empty();
  return formatted("{}: GPU {}{}", summary.full_label(), *device,
                   named ? ", " + known->second.name : "");
}

std::string track_name(const Track& track, const ProcessSummary& process) {
  if (track.kind == TrackKind::migrations) return "unified memory";
  if (!track.is_on_host()) return formatted("stream {}", track.number);
  const auto named = process.thread_names.find(track.number);
  return formatted("thread {}{}{}", track.number,
                   named != process.thread_names.end() ? " (" + named->second + ")" : "",
                   track.kind == TrackKind::host_samples ? ", host samples" : "");
}

}  // namespace

TraceWriter::TraceWriter(OutputFile& out, const Processes& processes)
    : out_(out), processes_(processes), base_ns_(base_time_ns(processes)) {
  std::set<int64_t> ranks;
  for (int64_t place = 0; const ProcessSummary* summary : processes.sorted_with_helpers()) {
    places_[summary->id] = place++;
    ranks.insert(summary->process.rank.value_or(0));
  }
  out_.write(formatted(R"({{"displayTimeUnit": "ns", "baseTimeNanoseconds": {},)", base_ns_));
  // Holistic Trace Analysis searches the text for this, and needs the space after the colon.
  if (ranks.size() == 1)
    out_.write(formatted(R"( "distributedInfo": {{"rank": {}}},)", *ranks.begin()));
  out_.write(R"( "traceEvents": [)");
}

void TraceWriter::write(const Slice& slice, std::string_view label) {
  if (pids_.empty() || slice.track != track_) begin_track(slice.track);
  if (slice.shared_launch) {
    if (slice.shared_launch == last_shared_launch_) return;
    last_shared_launch_ = slice.shared_launch;
  }
  const ProcessSummary& summary = processes_[slice.track.process];
  const std::string ts =
      microseconds(Total{summary.process.epoch_ns.value_or(base_ns_)} - base_ns_ + slice.start_ns);
  if (slice.track.kind == TrackKind::counters) {
    write_event(formatted(R"("ph":"C","pid":{0},"tid":{0},"ts":{1},{2})", pid_, ts, label));
    return;
  }
  const Total end_ns = slice.length_ns == Slice::unended
                           ? summary.last_seen_ns.value_or(slice.start_ns)
                           : Total{slice.start_ns} + slice.length_ns;
  const std::string place =
      formatted(R"("pid":{},"tid":{},"ts":{})", pid_, tid_of_lane(slice.start_ns, end_ns), ts);
  write_event(
      formatted(R"("ph":"X",{},"dur":{},{})", place, microseconds(end_ns - slice.start_ns), label));
  if (slice.arrow == 0) return;
  const std::string_view phase =
      slice.track.kind == TrackKind::thread ? R"("ph":"s")" : R"("ph":"f","bp":"e")";
  write_event(formatted(R"({},{},"cat":"ac2g","name":"ac2g","id":{})", phase, place, slice.arrow));
}

void TraceWriter::finish() { out_.write("\n]}\n"); }

void TraceWriter::begin_track(const Track& track) {
  const bool on_host = track.is_on_host();
  track_ = track;
  lanes_ = Lanes(on_host);
  tids_.clear();
  last_shared_launch_.reset();

  const OptionalInt device = on_host ? std::nullopt : OptionalInt(track.device);
  const auto [found, is_new] = pids_.try_emplace({track.process, device}, last_id_ + 1);
  pid_ = found->second;
  if (!is_new) return;
  ++last_id_;
  write_metadata("process_name", pid_,
                 Members().add("name", group_name(processes_[track.process], device)));
  write_metadata("process_sort_index", pid_, Members().add("sort_index", places_[track.process]));
}

int64_t TraceWriter::tid_of_lane(Total start_ns, Total end_ns) {
  const std::optional<size_t> lane = lanes_.place(start_ns, end_ns);
  if (!lane) {
    throw Refusal(formatted(
        "a trace has room for {} events that overlap, and {} of {} has more. Choose another "
        "stretch with --from and --to.",
        grouped(Lanes::max_lanes), track_name(track_, processes_[track_.process]),
        processes_[track_.process].label()));
  }
  if (*lane == tids_.size()) {
    tids_.push_back(++last_id_);
    const std::string suffix = *lane == 0 ? "" : formatted(", lane {}", *lane + 1);
    write_metadata("thread_name", last_id_,
                   Members().add("name", track_name(track_, processes_[track_.process]) + suffix));
    write_metadata("thread_sort_index", last_id_, Members().add("sort_index", last_id_));
  }
  return tids_[*lane];
}

void TraceWriter::write_metadata(std::string_view name, int64_t tid, const Members& arguments) {
  write_event(formatted(R"("ph":"M","pid":{},"tid":{},"name":"{}","args":{{{}}})", pid_, tid, name,
                        arguments.text()));
}

void TraceWriter::write_event(std::string_view members) {
  out_.write(formatted("{}{{{}}}", separator_, members));
  separator_ = ",\n";
}

}  // namespace gpuprofile::tool::chrome
