// The first lines: how busy the GPU was, and with what program.
#include <map>
#include <set>

#include "report/sections/section.h"
#include "report/sections/times.h"
#include "text/columns.h"
#include "text/formatted.h"
#include "text/strip.h"

namespace gpuprofile::tool {
namespace {

constexpr size_t strip_width = 80;
constexpr size_t busy_bar_width = 30;

std::string_view unseen_work(const Profile& profile) {
  const auto& timeline = profile.get<Timeline>();
  if (profile.get<RankWork>().estimated()) return "that the sample missed";
  if (timeline.has_unseen(UnseenReason::counted_only))
    return "that was not counted, and so not logged";
  return timeline.has_unseen(UnseenReason::device_launch)
             ? "launched from the device, of which CUPTI has no record"
             : "after tracing had to stop";
}

void draw_busy_time(const Report& report, TerminalText& out) {
  const Profile& profile = report.profile;
  const Usage& usage = profile.get<BusyTime>().total();
  if (usage.devices == 0) {
    const bool launched = profile.get<KernelTotals>().launches() > 0;
    const char* nothing = report.inputs.part.empty() ? "The log has no kernel launches."
                                                     : "No kernel starts in that part of the run.";
    out.line(
        {{launched ? "GPU busy time is not known: no launch has both a start and a time." : nothing,
          Style::strong}});
    return;
  }
  const double share = ratio(usage.busy_ns, usage.span_ns);
  const auto& work = profile.get<RankWork>();
  const Total unseen_ns = profile.get<Timeline>().idle().unseen_ns();
  const std::string mark = unseen_ns > 0 && !work.estimated() ? "≥" : about(work.estimated());
  // Estimates that have no error are from release 0.1.0, whose intervals span the whole process.
  std::string_view extent =
      work.busy_error().ns() ? "from first operation to last" : "from CUDA's start to the end";
  if (profile.get<Timeline>().idle().untraced_ns() > 0) extent = "while tracing was on";
  if (report.is_of_loop()) extent = "in the steady loop";
  out.line({{"GPU busy " + mark + time_text(usage.busy_ns), Style::strong},
            {formatted(" of {} {}  ", time_text(usage.span_ns), extent)},
            {formatted("{}{} {}", mark, percent_text(share), bar(share, busy_bar_width)),
             Style::accent}});
  if (unseen_ns == 0) return;
  out.paragraph({formatted("For another {} ({}) it may have run work {}.", time_text(unseen_ns),
                           percent_text(ratio(unseen_ns, usage.span_ns)), unseen_work(profile)),
                 Style::alert});
}

void draw_use_over_time(const BusyTime& busy, TerminalText& out) {
  // A column of under a nanosecond would be blank, however busy the GPU.
  if (busy.longest_ns() < strip_width) return;
  out.line({{"0 ▕", Style::faint},
            {strip(busy.over_time(strip_width)), Style::accent},
            {"▏ " + time_text(busy.longest_ns()), Style::faint}});
}

/// "./a.out --size 4 on 8 × NVIDIA H100"
std::string subject(const Processes& processes) {
  std::set<std::vector<std::string>> commands;
  std::map<std::string, std::set<std::string>> models;
  for (const ProcessSummary* summary : processes.sorted()) {
    commands.insert(summary->process.command);
    for (const auto& [number, device] : summary->devices) {
      // Processes that share a GPU each list it.
      models[device.name].insert(
          device.uuid.empty() ? formatted("{} {}", summary->process.host, number) : device.uuid);
    }
  }
  std::string text;
  if (commands.size() == 1) {
    for (const std::string& word : *commands.begin()) text += word + " ";
    text = shortened(printable(text), TerminalText::width / 2);
  }
  for (std::string_view joint = "on"; const auto& [name, gpus] : models) {
    text +=
        formatted("{} {}{} ", joint, gpus.size() > 1 ? formatted("{} × ", gpus.size()) : "", name);
    joint = "and";
  }
  return text;
}

std::string extent_of_work(const Profile& profile) {
  const auto& kernels = profile.get<KernelTotals>();
  const int64_t devices = profile.get<BusyTime>().total().devices;
  const size_t processes = profile.processes().without_helpers();
  std::string text = kernels.launches() == 0
                         ? "The log has no kernel launches"
                         : formatted("{} of {}", counted(kernels.launches(), "launch", "launches"),
                                     counted(kernels.sorted().size(), "kernel"));
  if (processes > 1) text += formatted(" in {} processes", grouped(processes));
  if (devices > 1) text += processes > 1 ? ", summed" : "; times are summed over devices";
  if (const size_t helpers = profile.processes().helpers(); helpers > 0)
    text +=
        formatted("; {} launched nothing", counted(helpers, "other process", "other processes"));
  return text;
}

void overview_text(const Report& report, TerminalText& out) {
  const Profile& profile = report.study.whole;
  draw_busy_time(report, out);
  draw_use_over_time(profile.get<BusyTime>(), out);
  if (profile.get<BusyTime>().total().devices > 0) out.paragraph({extent_of_work(profile)});
  out.paragraph({subject(profile.processes()), Style::faint});
  out.paragraph({report.inputs.part, Style::alert});
  if (profile.get<RankWork>().estimated()) {
    const OptionalInt error_ns = profile.get<RankWork>().busy_error().ns();
    out.paragraph({"Only a sample of the launches was timed, so figures marked ~ are estimates." +
                       (error_ns > 0 ? formatted(" Busy time is ±{}.", time_text(*error_ns)) : ""),
                   Style::alert});
  }
  if (profile.processes().simulated()) {
    out.paragraph({"These figures are simulated. No real GPU ran this program.", Style::alert});
  }
}

void overview_json(const Report& report, JsonWriter& out) {
  const Usage& usage = report.profile.get<BusyTime>().total();
  out.field("busy_ns", usage.if_known(usage.busy_ns));
  out.field("busy_error_ns", report.profile.get<RankWork>().busy_error().ns());
  out.field("span_ns", usage.if_known(usage.span_ns));
  out.field("estimated", report.profile.get<RankWork>().estimated());
  out.field("simulated", report.profile.processes().simulated());
}

}  // namespace

const Section sections::overview = {.text = overview_text, .json = overview_json};

}  // namespace gpuprofile::tool
