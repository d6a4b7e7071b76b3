// CLI11 is no use here: lists add up when an option is repeated, and each option that we lack has a
// refusal of its own.
#include "nvprof/request.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "base/glob.h"
#include "base/suggest.h"
#include "base/text.h"
#include "settings/keys.h"
#include "settings/values.h"
#include "text/formatted.h"

namespace gpuprofile::tool::nvprof {
namespace {

using Text = const std::string&;

void add_names(std::vector<std::string>& names, Text list) {
  const std::vector<Written> added = parse_names({{list, ""}});
  if (added.empty()) throw BadValue{"expected names between commas."};
  for (const Written& name : added) names.push_back(name.text);
}

/// nvprof looked for a regular expression anywhere in the name. The usual ones are globs too.
std::string as_globs(std::string_view expression) {
  if (expression.find_first_of("[]{}()\\+?!,") != std::string_view::npos)
    throw BadValue{"a name may hold . .* ^ $ and |, but no other regular expression."};
  std::string globs;
  do {
    std::string glob(expression.substr(0, expression.find('|')));
    expression.remove_prefix(std::min(glob.size() + 1, expression.size()));
    glob = glob.starts_with('^') ? glob.substr(1) : "*" + glob;
    glob = glob.ends_with('$') ? glob.substr(0, glob.size() - 1) : glob + "*";
    for (size_t dot = 0; (dot = glob.find(".*")) != std::string::npos;) glob.erase(dot, 1);
    std::ranges::replace(glob, '.', '?');
    globs += (globs.empty() ? "" : ",") + glob;
  } while (!expression.empty());
  return globs;
}

/// NAME, or CONTEXT:STREAM:NAME:INVOCATION with any of them left empty.
void set_scope(Request& request, Text text) {
  constexpr auto advice = "expected NAME or CONTEXT:STREAM:NAME:INVOCATION, the three as numbers.";
  if (request.scope.is_given) throw BadValue{"it can be given once. Join the names with |."};
  std::string_view name = text;
  const size_t first = name.find(':');
  const size_t second = name.find(':', first + 1);
  const size_t last = name.rfind(':');
  const auto is_number = [](std::string_view part) {
    return part.empty() || parse_natural(part) > 0;
  };
  if (second != std::string_view::npos && last > second && is_number(name.substr(0, first))) {
    const std::array parts{name.substr(0, first), name.substr(first + 1, second - first - 1),
                           name.substr(last + 1)};
    if (!std::ranges::all_of(parts, is_number)) throw BadValue{advice};
    request.scope = {.context = parse_natural(parts[0]),
                     .stream = parse_natural(parts[1]),
                     .invocation = parse_natural(parts[2])};
    name = name.substr(second + 1, last - second - 1);
  } else if (first != std::string_view::npos && second != first + 1) {
    throw BadValue{advice};
  }
  request.scope.globs = as_globs(name);
  request.scope.is_given = true;
}

void set_devices(Request& request, Text list) {
  Settings checked;
  find_key("counters", "devices")->parse({{list, ""}}, checked);
  request.devices = list;
}

void set_unit(Request& request, Text word) {
  const size_t chosen = parse_keyword(word, {"ns", "us", "ms", "s", "col", "auto"});
  request.style.unit = words_of(TimeUnit{}).at(chosen).first;
}

struct Known {
  std::string_view name;
  std::string_view letter;
  std::string_view value;
  std::string_view help;
  /// Throws BadValue.
  void (*apply)(Request&, Text);
};

constexpr auto known_options = std::to_array<Known>({
    {"--print-gpu-summary", "", "", "Totals for each kernel and copy (the default)",
     [](Request& r, Text) { r.summary = true; }},
    {"--print-summary", "-s", "", "The same", [](Request& r, Text) { r.summary = true; }},
    {"--print-gpu-trace", "", "", "A row for each launch",
     [](Request& r, Text) { r.trace = true; }},
    {"--metrics", "-m", "LIST", "Metrics to collect, or all",
     [](Request& r, Text list) { add_names(r.metrics, list); }},
    {"--events", "-e", "LIST", "Events to collect, or all",
     [](Request& r, Text list) { add_names(r.events, list); }},
    {"--query-metrics", "", "", "List the metrics",
     [](Request& r, Text) { r.query_metrics = true; }},
    {"--query-events", "", "", "List the events", [](Request& r, Text) { r.query_events = true; }},
    {"--devices", "", "LIST", "The devices to count on", set_devices},
    {"--kernels", "", "SCOPE", "The launches to count: NAME or CONTEXT:STREAM:NAME:INVOCATION",
     set_scope},
    {"--csv", "", "", "Print CSV", [](Request& r, Text) { r.style.csv = true; }},
    {"--log-file", "", "FILE",
     "Where to print, with %p, %h and %q{VAR}; %1 is stdout (default stderr)",
     [](Request& r, Text path) { r.log_file = parse_path(path); }},
    {"--normalized-time-unit", "-u", "UNIT", "s, ms, us, ns, col or auto", set_unit},
    {"--profile-from-start", "", "on|off", "off waits for cudaProfilerStart()",
     [](Request& r, Text word) { r.from_start = parse_switch(word); }},
    {"--version", "-V", "", "Print the version", [](Request& r, Text) { r.version = true; }},
});

/// What to use in place of options of nvprof that we lack.
struct Substitute {
  /// Globs between commas.
  const char* options;
  std::string_view advice;
};

constexpr auto substitutes = std::to_array<Substitute>({
    {"-o, --export-profile, --output-profile",
     "Use `gpuprofile run --log FILE -- PROGRAM`, and `gpuprofile export` for a viewer."},
    {"-i, --import-profile",
     "Use `gpuprofile report LOG`. It reads nvprof's --csv --print-gpu-trace, but not its "
     "databases."},
    {"-f, --force-overwrite", "Leave it out: --log-file always replaces its file."},
    {"--print-api-*, --trace, --profile-api-trace, --dependency-analysis, --print-dependency-*, "
     "--track-memory-allocations, --cpu-thread-tracing",
     "Use `gpuprofile run -- PROGRAM`, which logs the calls that wait, allocate or load."},
    {"--print-summary-per-gpu, --context-name, --process-name, --stream-name, --annotate-mpi",
     "Use `gpuprofile run -- PROGRAM`, whose log has each launch's rank, device, context and "
     "stream."},
    {"--analysis-metrics", "Use `gpuprofile run --config overview -- PROGRAM`."},
    {"--source-level-analysis, --pc-sampling-*, --aggregate-mode",
     "Use Nsight Compute (ncu) for counters by source line or by unit."},
    {"--profile-child-processes", "Leave it out: child processes are always profiled."},
    {"--profile-all-processes", "Use `gpuprofile env`, and set GPU_PROFILE=1 for those processes."},
    {"--concurrent-kernels",
     "Leave it out, and set CUDA_LAUNCH_BLOCKING=1 to run kernels one by one."},
    {"--replay-mode", "Leave it out. GPU_PROFILE_COUNTERS_REPLAY=never switches replay off."},
    {"--event-collection-mode, --continuous-sampling-interval",
     "Use `gpuprofile run` with GPU_PROFILE_SAMPLING_INTERVAL=1ms for counters over time."},
    {"--unified-memory-profiling",
     "Leave it out, or use `gpuprofile run` with GPU_PROFILE_TRACE_MIGRATIONS=true."},
    {"--system-profiling",
     "Use `gpuprofile run -- PROGRAM`, which logs clocks, power and temperature."},
    {"-t, --timeout", "Set GPU_PROFILE_TRACE_DURATION=10s, or use `timeout 10 PROGRAM`."},
    {"--demangling", "Leave it out. CUDA_PROFILE=1 logs mangled names."},
    {"--cpu-profiling*, --openacc-*, --print-openacc-*, --openmp-*, --print-openmp-*, "
     "--print-nvlink-topology, --print-pci-topology, --kernel-latency-timestamps",
     "Use Nsight Systems (nsys) for that."},
    {"--device-buffer-size, --device-cdp-buffer-size, --profiling-semaphore-pool-size, "
     "--skip-kernel-replay-save-restore, --quiet",
     "Leave it out: there is nothing for it to set here."},
});

/// A whole message. An option that nvprof never had gets the nearest of those `supported`.
std::string refusal_of(const std::string& option, std::span<const std::string> supported) {
  for (const Substitute& substitute : substitutes) {
    if (parse_filter({{substitute.options, ""}}).accepts(option, option))
      return formatted("nvprof's {} is not supported. {}", excerpt(option), substitute.advice);
  }
  return formatted("nvprof has no option {} here; did you mean {}? See `gpuprofile nvprof --help`.",
                   excerpt(option), nearest(option, supported));
}

const Known& known_as(Text name) {
  std::vector<std::string> names;
  for (const Known& option : known_options) {
    if (name == option.name || name == option.letter) return option;
    names.emplace_back(option.name);
  }
  throw Refusal(refusal_of(name, names));
}

}  // namespace

std::vector<Option> options() {
  std::vector<Option> all;
  all.reserve(known_options.size());
  for (const Known& option : known_options) {
    all.push_back({std::string(option.name), std::string(option.letter), std::string(option.value),
                   std::string(option.help)});
  }
  return all;
}

Request parse_request(const std::vector<std::string>& words) {
  Request request;
  auto word = words.begin();
  for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
    const std::string name = word->substr(0, word->find('='));
    const Known& option = known_as(name);
    std::string value;
    if (name != *word) {
      if (option.value.empty()) throw Refusal(formatted("{} takes no value.", name));
      value = word->substr(name.size() + 1);
    } else if (!option.value.empty()) {
      ++word;
      if (word == words.end() || word->starts_with("--"))
        throw Refusal(formatted("{} needs a value: {}.", name, option.value));
      value = *word;
    }
    try {
      option.apply(request, value);
    } catch (const BadValue& bad) {
      throw Refusal(formatted(R"({} cannot be "{}"; {})", name, excerpt(value), bad.advice));
    }
  }
  request.program.assign(word != words.end() && *word == "--" ? word + 1 : word, words.end());
  return request;
}

}  // namespace gpuprofile::tool::nvprof
