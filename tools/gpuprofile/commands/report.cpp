// gpuprofile report
#include "report/report.h"

#include <unistd.h>

#include "cli/output.h"
#include "commands/all_commands.h"
#include "commands/named_kernels.h"
#include "commands/run_reader.h"
#include "html/html_output.h"
#include "report/views/view.h"
#include "text/terminal_text.h"

namespace gpuprofile::tool {
namespace {

Option by_option() {
  Option option{.name = "--by", .value = "VIEW", .help = "Break the GPU's time down another way"};
  for (const View& view : all_views()) option.choices.emplace_back(view.name);
  return option;
}

const View* view_in(const Arguments& arguments) {
  const View* view = view_named(arguments.value("--by").value_or(""));
  if (!arguments.has("--kernel") || view == view_named("source")) return view;
  if (view != nullptr && view != view_named("kernel"))
    throw Refusal("--kernel goes with --by source, or by itself.");
  return &kernel_detail;
}

/// Findings that are not about those kernels go.
void narrow_to(const std::string& pattern, Report& report) {
  const std::vector kernels = kernels_named(pattern, report.profile, "the run");
  report.kernel_pattern = pattern;
  std::erase_if(report.findings, [&](const Finding& finding) {
    return std::ranges::count(kernels, finding.kernel, &KernelSummary::name) == 0;
  });
}

int report(const Arguments& arguments) {
  const size_t top = arguments.count("--top").value_or(Report::default_top);
  const Choice choice = choice_in(arguments);
  const std::vector<FoundLog> logs = find_logs(arguments.operands);
  std::optional<HtmlOutput> page;
  if (const auto path = arguments.value("--html"))
    page.emplace(*path, logs, !arguments.has("--no-source"));
  if (!page && arguments.has("--no-source"))
    throw Refusal("--no-source is about the page. Give --html too.");
  if (page && page->is_stdout() && arguments.has("--json"))
    throw Refusal("the page and the JSON cannot both go to stdout. Give --html a file.");

  const View* const view = view_in(arguments);
  Study study;
  Reading reading;
  if (page && are_all_empty(logs)) {
    study.whole.finish();
  } else {
    RunReader reader(logs, choice);
    if (page) page->watch(study.whole);
    reading = reader.read(study.whole, {},
                          page ? std::bind_front(&HtmlOutput::add, &*page) : RunReader::Observer());
    if (reading.inputs.files.empty()) return reading.status;
    // The text of the other views is of the whole run.
    if (view == nullptr || view == view_named("finding") || view == &kernel_detail || page ||
        arguments.has("--json"))
      reader.read_steady(study);
  }

  Report report{.study = study, .inputs = reading.inputs, .top = top, .view = view};
  if (page) page->write(report);
  if (page && page->is_stdout()) return reading.status;
  if (const auto pattern = arguments.value("--kernel")) narrow_to(*pattern, report);
  print(arguments.has("--json") ? report_json(report)
                                : report_text(report, takes_colour(STDOUT_FILENO)));
  return reading.status;
}

}  // namespace

Command report_command() {
  Command command{
      .name = "report",
      .summary = "Say where the GPU's time went",
      .options = {{.name = "--json", .help = "Print all figures as JSON, in nanoseconds"},
                  {.name = "--html",
                   .value = "FILE",
                   .help = "Also write a page with a timeline, which opens offline"},
                  {.name = "--no-source", .help = "Leave the text of source files out of the page"},
                  by_option(),
                  {.name = "--kernel",
                   .value = "GLOB",
                   .help = "Show these kernels in detail: limits, stalls, hot lines and counters"},
                  top_option()},
      .operands = logs_operands(),
      .examples = {"gpuprofile report", "gpuprofile report --top 40 logs/",
                   "gpuprofile report --steps 100:110", "gpuprofile report --html page.html logs/",
                   "gpuprofile report --json run.jsonl.zst | jq '.kernels[0]'"},
      .run = report,
  };
  std::ranges::move(choice_options(), std::back_inserter(command.options));
  return command;
}

}  // namespace gpuprofile::tool
