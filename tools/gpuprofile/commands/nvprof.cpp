// gpuprofile nvprof
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "cli/output.h"
#include "commands/all_commands.h"
#include "export/output_file.h"
#include "input/readers/reading.h"
#include "nvprof/query.h"
#include "nvprof/results.h"
#include "running/loading.h"
#include "running/program.h"
#include "running/temporary_files.h"
#include "settings/identity.h"
#include "sink/log_name.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

using nvprof::Request;

/// Holds the logs of one run, which the user never sees.
class LogFolder {
 public:
  explicit LogFolder(const std::string& parent) : path_(parent + "/gpuprofile-XXXXXX") {
    if (mkdtemp(path_.data()) != nullptr) return;
    const std::error_code cause(errno, std::generic_category());
    throw std::system_error(cause, "cannot make a folder in " + parent);
  }
  ~LogFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  LogFolder(const LogFolder&) = delete;
  LogFolder& operator=(const LogFolder&) = delete;

  /// As `[log] path` takes it.
  std::string pattern() const {
    std::string escaped;
    for (const char c : path_) escaped.append(c == '%' ? 2 : 1, c);
    return escaped + "/";
  }

 private:
  std::string path_;
};

/// The files that --log-file names: with %p, one for each process.
class ResultFiles {
 public:
  /// The results repeat the command lines in `logs`, and are kept as private.
  explicit ResultFiles(std::string pattern, std::vector<FoundLog> logs = {})
      : pattern_(std::move(pattern)), logs_(std::move(logs)) {}

  nvprof::Print open(const Process& process) {
    if (pattern_ == "%1") return print;
    if (pattern_ == "%2") return print_to_stderr;
    const Notify refuse = [](const Note& note) {
      if (note.code == "log_name_unset_variable")
        throw Refusal("--log-file names a variable that is not set.");
      throw Refusal("--log-file takes %p, %h, %q{VAR} and %%, or is %1 or %2.");
    };
    const std::string path = expand_log_name(pattern_, process, current_environment(), refuse);
    if (path != path_) {
      commit();
      file_.emplace(path).keep_as_private_as(logs_);
      path_ = path;
    }
    return [this](std::string_view text) { file_->write(text); };
  }

  void commit() {
    if (file_) file_->commit();
    file_.reset();
  }

 private:
  std::string pattern_;
  std::vector<FoundLog> logs_;
  std::string path_;
  std::optional<OutputFile> file_;
};

Process this_process() { return describe_process({}, current_environment()); }

/// Every key that the tables depend on is set, so that no config of the site's changes them.
void set_variables_for(const Request& request, const LogFolder& folder, const LogIndex& index) {
  std::string counters;
  for (const auto* names : {&request.events, &request.metrics}) {
    for (const std::string& name : *names) counters += name + ",";
  }
  const nvprof::Scope& scope = request.scope;
  const bool counts_few = scope.invocation && !scope.context && !scope.stream;
  const std::map<std::string, std::string> keys{
      {"CONFIG", "/dev/null"},
      {"LOG_PATH", folder.pattern()},
      {"LOG_INDEX", index.path()},
      {"LOG_CSV", "false"},
      {"LOG_QUIET", "true"},
      {"LOG_DETAIL", "launches"},
      {"LOG_MAX_SIZE", "1000TB"},
      {"TRACE_START", request.from_start ? "on" : "off"},
      {"TRACE_SAMPLE", "100%"},
      {"TRACE_GRAPHS", "nodes"},
      {"TRACE_COPIES", "true"},
      {"TRACE_STACKS", "off"},
      {"TRACE_HEALTH", "false"},
      {"COUNTERS_METRICS", counters + ","},
      {"COUNTERS_KERNELS", scope.globs},
      {"COUNTERS_DEVICES", request.devices},
      {"COUNTERS_LAUNCHES", counts_few ? formatted("first {}", *scope.invocation) : "all"},
  };
  setenv("GPU_PROFILE", "1", 1);
  for (const auto& [key, value] : keys) setenv(("GPU_PROFILE_" + key).c_str(), value.c_str(), 1);
}

void print_all_results(const Request& request, const LogIndex& index) {
  std::vector<FoundLog> logs;
  for (const std::string& path : index.read().paths) logs.push_back({.path = path});
  ResultFiles files(request.log_file, logs);
  if (logs.empty())
    files.open(this_process())("======== Warning: No CUDA application was profiled, exiting\n");
  for (const FoundLog& log : logs) {
    try {
      nvprof::print_results(request, log.path,
                            [&](const Process& process) { return files.open(process); });
    } catch (const ReadError& error) {
      tell(error.what());
    }
  }
  files.commit();
}

Ending profile_as_nvprof(const Request& request) {
  // A name that cannot be written is better found before the run than after it.
  ResultFiles(request.log_file).open(this_process());
  const std::optional<std::string> temporary = usable_temporary_folder();
  if (!temporary)
    throw Refusal(formatted("{}, so there is no place for the logs.", no_usable_folder));
  const LogFolder folder(*temporary);
  const LogIndex index(*temporary);
  set_variables_for(request, folder, index);
  load_library_into_children();

  Ending ending = run_program(request.program);
  if (!ending.started) return ending;
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  try {
    // For a long trace. The program has had the user's own value.
    setenv("TMPDIR", temporary->c_str(), 1);
    print_all_results(request, index);
  } catch (const std::exception& error) {
    tell(error.what());
    // The results are nowhere else, so this is no success.
    if (ending.status == status_fine) ending.status = status_refused;
  }
  return ending;
}

int act_as_nvprof(const Arguments& arguments) {
  Request request = nvprof::parse_request(arguments.operands);
  if (request.version) {
    print("nvprof: gpuprofile " GPUPROFILE_VERSION "\n");
    return status_fine;
  }
  if (request.query_events || request.query_metrics) {
    ResultFiles files(request.log_file == "%2" ? "%1" : request.log_file);
    files.open(this_process())(nvprof::query_text(request));
    files.commit();
    return status_fine;
  }
  if (request.program.empty())
    throw Refusal("nvprof needs a program, as in `gpuprofile nvprof ./program`.");
  nvprof::settle_names(request);
  return end_likewise(profile_as_nvprof(request));
}

}  // namespace

Command nvprof_command() {
  return {
      .name = "nvprof",
      .summary = "Run nvprof's command lines on today's GPUs",
      .options = nvprof::options(),
      .operands = {.name = "PROGRAM",
                   .help = "The program and its arguments",
                   .with_options = true},
      .examples = {"gpuprofile nvprof ./program",
                   "gpuprofile nvprof --metrics gld_throughput ./sumMatrix 32 32",
                   "gpuprofile nvprof --csv --print-gpu-trace --log-file trace_%p.csv ./program"},
      .run = act_as_nvprof,
  };
}

}  // namespace gpuprofile::tool
