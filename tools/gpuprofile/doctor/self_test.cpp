// The checks that launch a kernel under the installed library, and read its log back.
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "base/text.h"
#include "cupti/counters/messages.h"
#include "cupti/driver.h"
#include "cupti/examiner.h"
#include "doctor/apart.h"
#include "doctor/checks.h"
#include "input/readers/read_log.h"
#include "running/loading.h"
#include "text/formatted.h"
#include "text/units.h"

namespace gpuprofile::tool::doctor {
namespace {

namespace fs = std::filesystem;
using cupti::Examiner;

/// Every chip has it, and its value is known beforehand.
constexpr auto test_counter = "sm__ctas_launched.sum";

/// These outweigh whatever a site's config says.
constexpr auto test_variables = std::to_array<std::pair<const char*, const char*>>({
    {"GPU_PROFILE", "1"},
    {"GPU_PROFILE_CONFIG", "/dev/null"},
    {"GPU_PROFILE_LOG_DETAIL", "launches"},
    {"GPU_PROFILE_TRACE_START", "on"},
    {"GPU_PROFILE_TRACE_DURATION", "all"},
    {"GPU_PROFILE_TRACE_KERNELS", "*"},
    {"GPU_PROFILE_TRACE_SAMPLE", "100%"},
    {"GPU_PROFILE_TRACE_GRAPHS", "nodes"},
    {"GPU_PROFILE_COUNTERS_KERNELS", "*"},
    {"GPU_PROFILE_COUNTERS_LAUNCHES", "all"},
});

struct ScratchFolder {
  std::string path = fs::temp_directory_path() / "gpuprofile-doctor-XXXXXX";

  ScratchFolder() {
    if (mkdtemp(path.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), path);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
};

/// What the log says of the test kernel.
struct Trial {
  /// What counters cost with this CUPTI, even if they work.
  std::optional<Result> caveat;
  OptionalInt gpu_ns;
  std::optional<double> blocks_counted;
  /// Why either may be missing.
  std::vector<Result> troubles;
};

void launch(const Subject& subject, const std::string& log, const char* metrics, const Say& say) {
  for (const auto& [name, value] : subject.environment) {
    if (contains(name, "PROFILE") && name != "GPU_PROFILE_CUPTI") unsetenv(name.c_str());
  }
  for (const auto& [name, value] : test_variables) setenv(name, value, 1);
  for (const char* name : injection_variables) setenv(name, library_path().c_str(), 1);
  setenv("GPU_PROFILE_LOG", log.c_str(), 1);
  setenv("GPU_PROFILE_METRICS", metrics, 1);

  const cupti::Status status = Examiner().launch_test_kernel();
  if (status.ok()) return;
  say({Verdict::failed,
       formatted("A kernel cannot run: {} ({}).", status.text(),
                 cupti::Driver().error_name(status.code)),
       std::string(Examiner::remedy_for(status.code))});
}

void read_back(const std::string& log, Trial& trial) {
  const Overloaded take{[&](const Kernel& kernel) {
                          if (kernel.name != Examiner::test_kernel) return;
                          trial.gpu_ns = kernel.gpu_ns;
                          for (const CounterValue& counter : kernel.counters) {
                            if (counter.name == test_counter) trial.blocks_counted = counter.value;
                          }
                        },
                        [&](const Note& note) {
                          if (note.code == messages::counted_launches_only.code) {
                            trial.caveat = result_of(note, Verdict::warning);
                          } else if (note.level != Level::info) {
                            trial.troubles.push_back(result_of(note, Verdict::failed));
                          }
                        },
                        [](const auto&) {}};
  read_log(log, [&](std::string_view, const Record& record) { std::visit(take, record); });
}

Trial try_launch(const Subject& subject, const char* metrics) {
  Trial trial;
  try {
    const ScratchFolder folder;
    const std::string log = folder.path + "/log.jsonl";
    trial.troubles =
        run_apart([&](const Say& say) { launch(subject, log, metrics, say); }, subject.deadline);
    if (trial.troubles.empty()) read_back(log, trial);
  } catch (const std::runtime_error& error) {
    trial.troubles = {{Verdict::failed, formatted("The test left no log: {}", error.what()),
                       "Check that TMPDIR, or else /tmp, can be written and is not full."}};
  }
  return trial;
}

void explain(Trial trial, const std::string& symptom, Verdict verdict, const Say& say) {
  if (trial.troubles.empty()) {
    trial.troubles = {{.text = symptom,
                       .remedy =
                           "Stop any other profiler, check the site's config, and try another "
                           "libcupti in GPU_PROFILE_CUPTI."}};
  }
  for (Result& trouble : trial.troubles) {
    trouble.verdict = verdict;
    say(trouble);
  }
}

}  // namespace

void check_launch(const Subject& subject, const Say& say) {
  const Trial trial = try_launch(subject, "");
  if (trial.gpu_ns.value_or(0) <= 0) {
    return explain(trial, "A test kernel ran, but the log has no time for it.", Verdict::failed,
                   say);
  }
  say({.text = formatted("A test kernel ran on GPU 0, and the log gives it {}.",
                         time_text(*trial.gpu_ns)),
       .facts = {{"gpu_ns", std::to_string(*trial.gpu_ns)}}});
}

void check_counters(const Subject& subject, const Say& say) {
  const Trial trial = try_launch(subject, test_counter);
  const std::string text = formatted(
      "{} was {} for a test kernel of {} blocks.", test_counter,
      trial.blocks_counted ? number_text(*trial.blocks_counted) : "missing", Examiner::test_blocks);
  // Most machines withhold counters, and most runs need none.
  const bool wanted = !subject.settings.counters.metrics.empty();
  if (trial.blocks_counted != Examiner::test_blocks)
    return explain(trial, text, wanted ? Verdict::failed : Verdict::warning, say);
  say({.text = text});
  if (wanted && trial.caveat) say(*trial.caveat);
}

}  // namespace gpuprofile::tool::doctor
