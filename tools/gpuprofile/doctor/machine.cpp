// The checks of the driver, the GPUs and CUPTI.
#include <cstdlib>
#include <utility>

#include "cupti/driver.h"
#include "cupti/examiner.h"
#include "cupti/nvml.h"
#include "doctor/checks.h"
#include "record/message.h"
#include "running/loading.h"
#include "text/formatted.h"
#include "text/units.h"

namespace gpuprofile::tool::doctor {
namespace {

using Attributes = std::map<std::string, int64_t>;

/// These checks are of CUDA alone, and must leave no log.
void load_no_profiler() {
  for (const char* variable : injection_variables) unsetenv(variable);
  setenv("GPU_PROFILE", "0", 1);
}

std::string shown(OptionalInt number, std::string (*as)(Total) = grouped) {
  return number ? as(*number) : "?";
}

Result describe(const Device& gpu, const Attributes& attributes) {
  Result result{
      .text = formatted("{}: {}, compute capability {}, {} SMs at up to {} MHz, {} of memory at {} "
                        "MHz on {} bits, {}",
                        gpu.device, gpu.name, gpu.cc, shown(gpu.sms), shown(gpu.max_sm_mhz),
                        shown(gpu.memory_bytes, bytes_text), shown(gpu.max_memory_mhz),
                        shown(gpu.memory_bus_bits), gpu.uuid),
      .facts = {{"name", gpu.name}, {"uuid", gpu.uuid}, {"cc", gpu.cc}}};
  for (const auto& [key, number] :
       std::map<std::string, OptionalInt>{{"device", gpu.device},
                                          {"sms", gpu.sms},
                                          {"memory_bytes", gpu.memory_bytes},
                                          {"max_sm_mhz", gpu.max_sm_mhz},
                                          {"max_memory_mhz", gpu.max_memory_mhz},
                                          {"memory_bus_bits", gpu.memory_bus_bits}}) {
    if (number) result.facts[key] = std::to_string(*number);
  }
  for (const auto& [key, number] : attributes) result.facts[key] = std::to_string(number);
  return result;
}

std::string limits_text(const Attributes& attributes) {
  const auto limit = [&](const std::string& key, std::string (*as)(Total) = grouped) {
    return attributes.contains(key) ? as(attributes.at(key)) : "?";
  };
  const auto shape = [&](const std::string& key) {
    return formatted("{} x {} x {}", limit(key + "_x"), limit(key + "_y"), limit(key + "_z"));
  };
  return formatted(
      "A grid: {} blocks. A block: {} threads, within {}; {} registers; {} of shared memory, or {} "
      "if the kernel opts in. An SM: {} threads in warps of {}; {} blocks; {} registers; {} of "
      "shared memory.",
      shape("max_grid"), limit("max_threads_per_block"), shape("max_block"),
      limit("max_regs_per_block"), limit("max_smem_per_block", bytes_text),
      limit("max_smem_per_block_optin", bytes_text), limit("max_threads_per_sm"),
      limit("warp_size"), limit("max_blocks_per_sm"), limit("max_regs_per_sm"),
      limit("max_smem_per_sm", bytes_text));
}

/// `watched` lists the GPUs that have one.
Result watchdog_of(const std::string& watched) {
  if (watched.empty()) return {.text = "No display limits a kernel's time.", .name = "watchdog"};
  return {.verdict = Verdict::warning,
          .text = formatted("A display's watchdog ends any kernel that takes more than a few "
                            "seconds on GPU {}.",
                            watched),
          .remedy = R"(For long kernels, use a GPU with no display, or set Option "Interactive" )"
                    R"("off" in xorg.conf.)",
          .name = "watchdog"};
}

Result health_of(const Device& gpu, const Health& health) {
  Result result{
      .text = formatted("{}: {} in use, {} MHz, {} W, {} °C", gpu.device,
                        shown(health.memory_used_bytes, bytes_text), shown(health.sm_mhz),
                        shown(health.power_mw, [](Total mw) { return grouped(mw / 1000); }),
                        shown(health.temperature_c)),
      .name = "health"};
  for (const std::string& reason : health.throttle) {
    result.verdict = Verdict::warning;
    result.text += formatted(", slowed down ({})", reason);
    result.remedy = "Times will be longer than usual. `nvidia-smi -q -d PERFORMANCE` says more.";
  }
  return result;
}

void check_health(const std::vector<cupti::Gpu>& gpus, const Say& say) {
  try {
    const cupti::Nvml nvml;
    for (const cupti::Gpu& gpu : gpus) {
      const std::optional<Health> health = nvml.read(gpu.description.uuid);
      if (health) say(health_of(gpu.description, *health));
    }
  } catch (const Failure& failure) {
    Result result = result_of(failure.note(), Verdict::warning);
    result.name = "health";
    say(result);
  }
}

}  // namespace

void check_driver(const Subject& /*subject*/, const Say& say) {
  load_no_profiler();
  try {
    const std::string release = cupti::Driver().release().text();
    const std::string path = cupti::Examiner().driver_path();
    const std::string version = cupti::Examiner::kernel_module_version();
    say({.text = formatted("{}{} CUDA {}, in {}", version, version.empty() ? "For" : ", for",
                           release, path),
         .facts = {{"version", version}, {"cuda", release}, {"path", path}}});
  } catch (const Failure& failure) {
    Result result = result_of(failure.note(), Verdict::failed);
    result.remedy =
        "Install NVIDIA's driver, or go to a node that has a GPU, and keep the toolkit's stubs "
        "folder out of LD_LIBRARY_PATH. " +
        result.remedy;
    say(result);
  }
}

void check_gpus(const Subject& /*subject*/, const Say& say) {
  load_no_profiler();
  const cupti::Driver driver;
  const cupti::Examiner examiner;
  std::vector<cupti::Gpu> gpus;
  cupti::Status status = examiner.start_cuda();
  if (status.ok()) status = driver.list_gpus(gpus);
  if (!status.ok()) {
    return say(
        {Verdict::failed,
         formatted("CUDA does not start: {} ({}).", status.text(), driver.error_name(status.code)),
         std::string(cupti::Examiner::remedy_for(status.code))});
  }

  // A node's GPUs are mostly alike, so limits are listed only where they change.
  std::string last_limits;
  std::string watched;
  for (const cupti::Gpu& gpu : gpus) {
    const int64_t number = gpu.description.device;
    Attributes attributes = examiner.attributes(static_cast<int>(number));
    say(describe(gpu.description, attributes));
    const std::string limits = limits_text(attributes);
    if (std::exchange(last_limits, limits) != limits) say({.text = limits, .name = "limits"});
    if (attributes["watchdog"] != 0)
      watched += formatted("{}{}", watched.empty() ? "" : ", ", number);
  }
  say(watchdog_of(watched));
  check_health(gpus, say);
}

void check_cupti(const Subject& subject, const Say& say) {
  load_no_profiler();
  try {
    const cupti::Release driver = cupti::Driver().release();
    const cupti::Library library = cupti::open_library(subject.settings.cupti, driver);
    Result result{
        .text = formatted("{}, in {}, suits the driver.", library.release.text(), library.path),
        .facts = {{"version", library.release.text()}, {"path", library.path}}};
    if (subject.settings.cupti.empty()) result.text += " A program that has its own uses that.";
    if (std::min(library.release, driver) < cupti::oldest_with_counters) {
      result.verdict = Verdict::warning;
      result.remedy = formatted("For counters, update both to CUDA {} or later.",
                                cupti::oldest_with_counters.text());
    }
    say(result);
  } catch (const Failure& failure) {
    say(result_of(failure.note(), Verdict::failed));
  }
}

}  // namespace gpuprofile::tool::doctor
