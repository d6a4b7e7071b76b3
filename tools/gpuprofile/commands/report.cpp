// gpuprofile report
#include "report/report.h"

#include <unistd.h>

#include "cli/output.h"
#include "commands/all_commands.h"
#include "html/html_output.h"
#include "input/read_logs.h"
#include "report/views/view.h"
#include "text/terminal_text.h"

namespace gpuprofile::tool {
namespace {

Option by_option() {
  Option option{.name = "--by", .value = "VIEW", .help = "Break the GPU's time down another way"};
  for (const View& view : all_views()) option.choices.emplace_back(view.name);
  return option;
}

int report(const Arguments& arguments) {
  const size_t top = arguments.count("--top").value_or(Report::default_top);
  const std::vector<FoundLog> logs = find_logs(arguments.operands);
  std::optional<HtmlOutput> page;
  if (const auto path = arguments.value("--html")) page.emplace(*path, logs);
  if (page && page->is_stdout() && arguments.has("--json"))
    throw Refusal("the page and the JSON cannot both go to stdout. Give --html a file.");

  Profile profile;
  const auto take = [&](std::string_view proc, const Record& record, auto worker) {
    const Ids ids = profile.add(proc, record, worker);
    if (page) page->add(ids.process, record);
  };
  const SharedSink sink{take, std::bind_front(&Profile::catch_up, &profile)};
  const bool blank_page = page && are_all_empty(logs);
  const Reading reading = blank_page ? Reading{} : read_logs(logs, sink);
  if (reading.inputs.files.empty() && !blank_page) return reading.status;
  profile.finish();

  const Report report{.profile = profile,
                      .inputs = reading.inputs,
                      .top = top,
                      .view = view_named(arguments.value("--by").value_or(""))};
  if (page) page->write(report);
  if (page && page->is_stdout()) return reading.status;
  print(arguments.has("--json") ? report_json(report)
                                : report_text(report, takes_colour(STDOUT_FILENO)));
  return reading.status;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .summary = "Say where the GPU's time went",
      .options = {{.name = "--json", .help = "Print all figures as JSON, in nanoseconds"},
                  {.name = "--html",
                   .value = "FILE",
                   .help = "Also write a page with a timeline, which opens offline"},
                  by_option(),
                  top_option()},
      .operands = logs_operands(),
      .examples = {"gpuprofile report", "gpuprofile report --top 40 logs/",
                   "gpuprofile report --html page.html logs/",
                   "gpuprofile report --json run.jsonl.zst | jq '.kernels[0]'"},
      .run = report,
  };
}

}  // namespace gpuprofile::tool
