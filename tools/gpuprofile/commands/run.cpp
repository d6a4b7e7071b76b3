// gpuprofile run
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/text.h"
#include "cli/output.h"
#include "commands/all_commands.h"
#include "commands/run_reader.h"
#include "report/report.h"
#include "running/loading.h"
#include "running/operators.h"
#include "running/program.h"
#include "running/temporary_files.h"
#include "settings/settings.h"
#include "sink/scratch.h"
#include "text/formatted.h"
#include "text/terminal_text.h"

namespace gpuprofile::tool {
namespace {

namespace fs = std::filesystem;

void set_variable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

void apply_options(const Arguments& arguments) {
  set_variable("GPU_PROFILE", "1");
  if (const auto log = arguments.value("--log")) set_variable("GPU_PROFILE_LOG", *log);
  if (const auto metrics = arguments.value("--metrics"))
    set_variable("GPU_PROFILE_METRICS", *metrics);
  if (arguments.has("--quiet")) set_variable("GPU_PROFILE_LOG_QUIET", "true");
  if (arguments.has("--operators")) have_pytorch_name_operators();
  if (const auto config = arguments.value("--config")) {
    // The program may change its folder before it starts CUDA. What is no file may be a preset.
    std::string list;
    for (const std::string& name : config_names_in(*config)) {
      std::error_code no_file;
      const bool is_file = fs::is_regular_file(name, no_file);
      list += (list.empty() ? "" : ",") + (is_file ? fs::absolute(name).native() : name);
    }
    set_variable("GPU_PROFILE_CONFIG", list);
  }
}

void explain_missing_log(const std::string& program, const Ending& ending) {
  const std::string how =
      ending.status == 0 ? "" : formatted(" ended with status {} and", ending.status);
  tell(
      formatted("{}{} left no log file. Unless the log went to a stream or a message above gives "
                "the cause, it never started CUDA: it does not use CUDA, found no driver or GPU, "
                "or ran where our variables do not reach (through ssh, sudo, a container or a "
                "setuid program).",
                program, how));
}

/// Moves the logs that crashed processes left in a scratch folder, and gives where all are now.
std::set<std::string> after_gathering(const std::set<std::string>& paths) {
  std::set<std::string> places;
  for (const std::string& path : paths) {
    const std::unique_ptr<Ticket> ticket = Ticket::take_up(path + std::string(Ticket::suffix));
    const int error = ticket ? ticket->gather() : ENODATA;
    places.insert(error == 0 ? ticket->destination() : path);
    if (error == 0 || error == ENODATA) continue;
    tell(formatted(
        "{} stays, since it cannot be moved to {}: {}. `gpuprofile gather` moves it later.", path,
        ticket->destination(), error_text(error)));
  }
  return places;
}

void report_on(const LogIndex::Entries& run, size_t top) {
  std::error_code no_folder;
  const std::string here = fs::current_path(no_folder).native() + "/";
  std::vector<FoundLog> logs;
  for (const std::string& path : run.paths) {
    const bool is_near = !no_folder && path.starts_with(here);
    logs.push_back({.path = is_near ? path.substr(here.size()) : path});
  }

  // A log that was appended to also holds earlier runs.
  const auto is_of_run = [&](std::string_view proc, const Record& /*record*/) {
    return run.procs.contains(proc);
  };
  Study study;
  RunReader reader(logs);
  const Reading reading = reader.read(study.whole, is_of_run);
  if (reading.inputs.files.empty()) return;
  reader.read_steady(study, is_of_run);
  const Report report{.study = study, .inputs = reading.inputs, .top = top};
  print_to_stderr("\n" + report_text(report, takes_colour(STDERR_FILENO)));
}

Ending profile_program(const Arguments& arguments) {
  const size_t top = arguments.count("--top").value_or(Report::default_top);
  const std::optional<std::string> folder = usable_temporary_folder();
  std::optional<LogIndex> index;
  if (folder) set_variable("GPU_PROFILE_LOG_INDEX", index.emplace(*folder).path());
  apply_options(arguments);
  load_library_into_children();

  const Ending ending = run_program(arguments.operands);
  if (!ending.started) return ending;

  // From here on, no trouble of ours may replace the program's exit status.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  if (!index) {
    tell(formatted("{}, so this run's logs cannot be found. Read them with `gpuprofile report`.",
                   no_usable_folder));
    return ending;
  }
  try {
    // For sorting a long log. The program has had the user's own value.
    set_variable("TMPDIR", *folder);
    LogIndex::Entries entries = index->read();
    entries.paths = after_gathering(entries.paths);
    if (entries.paths.empty()) {
      explain_missing_log(arguments.operands.front(), ending);
    } else if (!arguments.has("--quiet")) {
      report_on(entries, top);
    }
  } catch (const std::exception& error) {
    tell(error.what());
  }
  return ending;
}

int run(const Arguments& arguments) {
  if (arguments.operands.empty()) {
    throw Refusal("run needs a program, as in `gpuprofile run -- ./program`.");
  }
  return end_likewise(profile_program(arguments));
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Profile a program and its children, then print the report on stderr",
      .options =
          {{.name = "--log",
            .value = "PATH",
            .help = "File or folder for the log (default gpu_profile_%h_%p.jsonl)"},
           {.name = "--config",
            .value = "FILE",
            .help = "Config files or presets, as in memory,stalls (default ./gpu_profile.ini)"},
           {.name = "--metrics",
            .value = "LIST",
            .help = "Counters to collect, separated by commas"},
           {.name = "--operators",
            .help = "Have PyTorch name each operator, with its shapes, for report --by operator"},
           top_option(),
           {.name = "--quiet",
            .help = "Print no report and no closing line; warnings still appear"}},
      .operands = {.name = "PROGRAM", .help = "The program and its arguments", .verbatim = true},
      .examples = {"gpuprofile run -- python train.py --epochs 1",
                   "gpuprofile run --metrics gld_request,gst_request -- ./saxpy",
                   "gpuprofile run --log logs/rank%r.jsonl.zst -- mpirun -n 4 ./solver"},
      .run = run,
  };
}

}  // namespace gpuprofile::tool
