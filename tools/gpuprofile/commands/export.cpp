// gpuprofile export
#include <algorithm>

#include "commands/all_commands.h"
#include "commands/run_reader.h"
#include "export/cut.h"
#include "export/exporter.h"
#include "export/omissions.h"
#include "export/output_file.h"
#include "export/replacing.h"

namespace gpuprofile::tool {
namespace {

Option format_option() {
  Option option{.name = "--format", .value = "FORMAT", .help = "What to write (default csv)"};
  for (const ExportFormat& format : export_formats) option.choices.emplace_back(format.name);
  return option;
}

int export_logs(const Arguments& arguments) {
  const ExportFormat& format = *std::ranges::find(
      export_formats, arguments.value("--format").value_or("csv"), &ExportFormat::name);
  const Choice choice = choice_in(arguments);
  Cut cut(arguments);
  const std::vector<FoundLog> logs = find_logs(arguments.operands);
  const std::string path = arguments.value("--output").value_or("");
  refuse_to_replace(logs, path, "-o");

  RunReader reader(logs, choice);
  cut.time = reader.cut();
  OutputFile out(path);
  if (format.holds_command) out.keep_as_private_as(logs);
  remove_on_signal(out.draft());
  const std::unique_ptr<Exporter> exporter = format.begin(out);
  Omissions omissions(format);
  const auto take = [&](std::string_view proc, const Record& record, auto /*worker*/) {
    const bool is_kept = cut.keeps(proc, record);
    omissions.add(proc, record, is_kept);
    if (is_kept) exporter->add(proc, record);
  };
  const Reading reading = reader.read(SharedSink{take});
  if (reading.status != status_fine) return reading.status;
  if (Study* study = exporter->study()) {
    study->whole.finish();
    reader.read_steady(*study, std::bind_front(&Cut::keeps, std::make_shared<Cut>(cut)));
  }
  exporter->finish();
  out.commit();
  omissions.explain(cut, reading.inputs);
  return status_fine;
}

}  // namespace

Command export_command() {
  Command command{
      .name = "export",
      .summary = "Write logs in a form that other tools read",
      .options = {format_option(),
                  {.name = "--output",
                   .letter = "-o",
                   .value = "FILE",
                   .help = "Where to write it (default stdout); NAME.gz is packed"}},
      .operands = logs_operands(),
      .examples = {"gpuprofile export --format csv -o launches.csv",
                   "gpuprofile export --format chrome -o trace.json.gz",
                   "gpuprofile export --format folded | flamegraph.pl > gpu.svg",
                   "gpuprofile export --from 60s --to 61s --rank 0-3 --kernel '*gemm*' logs/"},
      .run = export_logs,
  };
  std::ranges::move(choice_options(), std::back_inserter(command.options));
  std::ranges::move(cut_options(), std::back_inserter(command.options));
  return command;
}

}  // namespace gpuprofile::tool
