#include "nvprof/refusals.h"

#include <array>

#include "base/glob.h"
#include "base/suggest.h"
#include "base/text.h"
#include "settings/values.h"
#include "text/formatted.h"

namespace gpuprofile::tool::nvprof {
namespace {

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

}  // namespace

std::string refusal_of(const std::string& option, std::span<const std::string> supported) {
  for (const Substitute& substitute : substitutes) {
    if (parse_filter({{substitute.options, ""}}).accepts(option, option))
      return formatted("nvprof's {} is not supported. {}", excerpt(option), substitute.advice);
  }
  return formatted("nvprof has no option {} here; did you mean {}? See `gpuprofile nvprof --help`.",
                   excerpt(option), nearest(option, supported));
}

}  // namespace gpuprofile::tool::nvprof
