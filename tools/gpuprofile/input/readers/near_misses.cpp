#include "input/readers/near_misses.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "input/readers/reading.h"
#include "input/tables/lines.h"
#include "text/shell_word.h"

namespace gpuprofile::tool {
namespace {

using namespace std::string_view_literals;

// In a remedy, FILE stands for the file's name.
constexpr auto convert_with_nsys =
    "Convert it with `nsys stats --report cuda_gpu_trace --format csv:mem=B --output . FILE`."sv;
constexpr auto run_nsys_again = "Use `nsys stats --report cuda_gpu_trace --format csv:mem=B`."sv;
constexpr auto run_ncu_again = "Use `ncu --csv --page raw`, with no --print-summary."sv;
constexpr auto run_nvprof_again =
    "Use `nvprof --csv --print-gpu-trace` with no --metrics or --events, or `gpuprofile run`."sv;
constexpr auto export_the_trace = "Save the profiler's trace with export_chrome_trace()."sv;
constexpr auto run_it_here = "Profile the program with `gpuprofile run`."sv;

struct Binary {
  /// One of these may be empty.
  std::string_view magic;
  std::string_view ending;
  std::string_view what;
  std::string_view remedy;
};

constexpr auto convert_with_nvprof =
    "Convert it with `nvprof --import-profile FILE --csv --print-gpu-trace --log-file trace.csv`."sv;

/// The first that fits counts.
constexpr auto binaries = std::to_array<Binary>({
    {"NVIDIA Tegra Profiler Report", ".nsys-rep", "a report of Nsight Systems", convert_with_nsys},
    {"", ".qdrep", "a report of Nsight Systems", convert_with_nsys},
    {"", ".qdstrm", "an unfinished report of Nsight Systems",
     "Finish it with `QdstrmImporter -i FILE`, and give the result to `nsys stats --report "
     "cuda_gpu_trace --format csv:mem=B --output .`."},
    {"NVR\0"sv, ".ncu-rep", "a report of Nsight Compute",
     "Convert it with `ncu --import FILE --csv --page raw --print-units base > ncu.csv`."},
    {"", ".nvvp", "a profile of nvprof", convert_with_nvprof},
    {"", ".nvprof", "a profile of nvprof", convert_with_nvprof},
    {"SQLite format 3", "", "an SQLite database, such as Nsight Systems exports",
     convert_with_nsys},
    {"", ".xplane.pb", "a profile of JAX or TensorFlow", run_it_here},
    {"", ".pftrace", "a trace in Perfetto's own format", export_the_trace},
    {"\x80\x04\x95", "", "a Python pickle, such as PyTorch's snapshot of memory", export_the_trace},
    {"PK\x03\x04", "", "a zip archive or a spreadsheet",
     "Unpack it with `unzip FILE`, or save it as CSV."},
});

struct KnownText {
  /// All on one line, in lower case.
  std::array<std::string_view, 4> words;
  std::string_view what;
  std::string_view remedy;
};

/// The first that fits counts.
constexpr auto known_texts = std::to_array<KnownText>({
    {{R"({"displaytimeunit": "ns", "basetimenanoseconds")"},
     "gpuprofile's own export for Perfetto",
     "Name the logs that it was made from."},
    {{R"("deviceproperties")"},
     "a trace of torch.profiler behind other text",
     "Remove what stands before its first brace."},
    {{R"("traceevents")"},
     "a Chrome trace that is not torch.profiler's, such as JAX's",
     run_it_here},
    {{R"("schema")", R"("start_ts")"}, "PyTorch's execution trace", export_the_trace},
    {{"name", "self cpu %", "# of calls"}, "torch.profiler's table of averages", export_the_trace},
    {{"process id", "kernel name", "invocations"},
     "ncu's summary, which has no row for each launch",
     run_ncu_again},
    {{"process name", "host name", "stream"},
     "ncu's table without the column ID, Process ID or Kernel Name",
     run_ncu_again},
    {{R"("address","source")"}, "ncu's source page, which has no times", run_ncu_again},
    {{"metric name", "metric unit", "metric value"}, "ncu's report as text", run_ncu_again},
    {{"section: gpu speed of light"}, "ncu's report as text", run_ncu_again},
    {{"==error== err_nvgpuctrperm"},
     "the output of an ncu that had no permission to count",
     "`gpuprofile doctor` shows the remedy."},
    {{"==warning== no kernels were profiled"},
     "the output of an ncu that profiled no kernel",
     "Check its filters, and --target-processes all."},
    {{",corrid,", "grdx"},
     "nsys's trace without the column Start, Duration, Strm or Name",
     run_nsys_again},
    {{"duration", "corrid", "grdx", "strm"}, "nsys's trace as text", run_nsys_again},
    {{R"("reg/trd":)"}, "nsys's trace as JSON", run_nsys_again},
    {{"time", "total time", "stddev"},
     "a summary of nsys, which has no row for each launch",
     run_nsys_again},
    {{"start (", "dur", "pid", "tid"}, "another of nsys's reports", run_nsys_again},
    {{"start", "duration", "grid size", "name"},
     "nvprof's trace as text, whose figures are rounded",
     run_nvprof_again},
    {{"time(%)", "calls", "avg", "name"},
     "nvprof's summary, which has no row for each launch",
     run_nvprof_again},
    {{"invocations", "name", "min", "avg"},
     "nvprof's summary of counters, which has no times",
     run_nvprof_again},
    {{"device", "context", "stream", "kernel"},
     "nvprof's trace of counters, which has no times",
     run_nvprof_again},
});

[[noreturn]] void refuse(const std::string& path, const auto& known) {
  constexpr std::string_view mark = "FILE";
  std::string remedy(known.remedy);
  if (const size_t at = remedy.find(mark); at != std::string::npos)
    remedy.replace(at, mark.size(), shell_word(path, "./-+"));
  throw ReadError(path + " is not a log: it looks like " + std::string(known.what) + ". " + remedy);
}

bool has_its_ending(std::string_view path, const Binary& binary) {
  return !binary.ending.empty() && path.ends_with(binary.ending);
}

}  // namespace

void refuse_known_binary(const std::string& path, std::string_view head) {
  for (const Binary& binary : binaries) {
    if ((!binary.magic.empty() && head.starts_with(binary.magic)) ||
        (has_its_ending(path, binary) && !is_text(head)))
      refuse(path, binary);
  }
}

void refuse_known_text(const std::string& path, std::string_view head) {
  for (const KnownText& text : known_texts) {
    const auto fits = [&](std::string_view line) {
      return std::ranges::all_of(text.words, [&](std::string_view word) {
        return word.empty() || tables::mentions(line, word);
      });
    };
    if (tables::any_line(head, fits)) refuse(path, text);
  }
}

bool is_named_like_a_known_binary(std::string_view path) {
  return std::ranges::any_of(binaries,
                             [&](const Binary& binary) { return has_its_ending(path, binary); });
}

}  // namespace gpuprofile::tool
