// Each process, and how busy it kept its devices.
#include "analysis/cluster/rank_time.h"
#include "report/sections/causes.h"
#include "report/sections/ranks.h"
#include "report/sections/section.h"

namespace gpuprofile::tool {
namespace {

Row process_row(const Profile& profile, const ProcessSummary& summary) {
  if (!has_timeline(profile, summary.id)) return {.name = summary.label(), .cells = {{"-"}}};
  const Usage usage = profile.get<BusyTime>().of(summary.id);
  return {.name = summary.label(),
          .cells = {share_cell(ratio(usage.busy_ns, usage.span_ns)),
                    {time_text(usage.busy_ns)},
                    {time_text(usage.span_ns)},
                    {trouble_of(summary), Style::alert}}};
}

void processes_text(const Report& report, TerminalText& out) {
  const auto processes = report.profile.processes().sorted();
  if (processes.size() < 2) return;
  if (listing_of(runs_of(report.profile.processes())) != Listing::processes) return;
  Table table{.title = "Processes",
              .columns = {{"GPU use", Align::left}, {"busy"}, {"span"}, {"", Align::left}}};
  draw_top(report, out, table, processes,
           [&](const ProcessSummary* summary) { return process_row(report.profile, *summary); });
}

void write_device(const Device& device, JsonWriter& out) {
  out.field("device", device.device);
  out.text_or_null("name", device.name);
  out.text_or_null("uuid", device.uuid);
}

void write_work(const Profile& profile, ProcessId process, JsonWriter& out) {
  const Usage usage = profile.get<BusyTime>().of(process);
  const RankTime time = rank_time_of(profile, process);
  const Work& work = profile.get<RankWork>().of(process);
  const auto if_known = [&](std::optional<Total> ns) {
    return has_timeline(profile, process) ? ns : std::nullopt;
  };
  out.field("busy_ns", if_known(usage.busy_ns));
  out.field("span_ns", if_known(usage.span_ns));
  out.field("compute_ns", if_known(time.compute_ns));
  out.field("communication_ns", if_known(time.communication_ns));
  out.field("overlap_ns", if_known(time.overlap_ns));
  out.field("idle_ns", if_known(time.idle_ns));
  JSON_MEMBERS(out, work, launches, kernel_ns, estimated);
  out.field("kernel_error_ns", work.kernel_error.ns());
  out.field("busy_error_ns", work.busy_error.ns());
}

/// By ProcessId, its run's place in the report's `runs`.
std::vector<int64_t> run_numbers(const Processes& processes) {
  std::vector<int64_t> numbers(processes.size());
  for (int64_t number = 0; const Run& run : runs_of(processes)) {
    for (const ProcessSummary* member : run.members) numbers[member->id] = number;
    ++number;
  }
  for (const ProcessSummary& each : processes.all()) {
    if (each.helped) numbers[each.id] = numbers[*each.helped];
  }
  return numbers;
}

void processes_json(const Report& report, JsonWriter& out) {
  const std::vector<int64_t> runs = run_numbers(report.profile.processes());
  out.key("processes")
      .objects(report.profile.processes().sorted_with_helpers(), [&](const auto* summary) {
        const Process& process = summary->process;
        write_whose(out, *summary);
        out.field("world_size", process.world_size);
        out.text_or_null("rank_source", process.rank_source);
        out.text_or_null("job", process.job);
        out.text_or_null("job_step", process.job_step);
        out.text_or_null("job_array", process.job_array);
        out.field("job_array_index", process.job_array_index);
        out.field("restarts", process.restarts);
        out.field("run", runs[summary->id]);
        out.field("helper", summary->helped.has_value());
        out.text_or_null("user", process.user);
        out.key("command").list(process.command);
        out.field("complete", summary->exited());
        out.text_or_null("signal", summary->end ? summary->end->signal : "");
        out.field("lost", summary->end ? OptionalInt(summary->end->lost) : std::nullopt);
        out.field("epoch_ns", process.epoch_ns);
        out.field("shift_ns", report.profile.shift_ns(summary->id));
        out.field("last_seen_ns", summary->last_seen_ns);
        out.key("unfinished")
            .objects(report.profile.get<UnfinishedWork>().of(summary->id), [&](const Stuck& stuck) {
              out.field("name", stuck.name);
              out.field("reason", word_for(stuck.reason));
              JSON_MEMBERS(out, stuck, id, launch_ns, device, stream, graph, node);
            });
        write_work(report.profile, summary->id, out);
        out.key("devices").objects(
            summary->devices, [&](const auto& numbered) { write_device(numbered.second, out); });
      });
}

}  // namespace

const Section sections::processes = {.text = processes_text, .json = processes_json};

}  // namespace gpuprofile::tool
