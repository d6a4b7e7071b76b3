#include "settings/identity.h"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>

#include "base/text.h"
#include "record/command.h"
#include "settings/secrets.h"
#include "settings/variables.h"

namespace gpuprofile {
namespace {

constexpr size_t max_command_bytes = 64 << 10;
constexpr int64_t max_restarts = 1'000'000'000;

struct Launcher {
  std::string_view rank;
  std::string_view size;
  /// Where the launcher leaves the size to the one that started it.
  std::string_view outer_size;
};

/// Innermost first: under `srun torchrun`, all the workers of a node share one SLURM_PROCID.
constexpr auto launchers = std::to_array<Launcher>({
    {"RANK", "WORLD_SIZE"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PALS_RANKID", ""},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMIX_RANK", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"},
    {"SLURM_PROCID", "SLURM_NTASKS"},
    {"JOB_COMPLETION_INDEX", ""},
});

std::string first_set(const Environment& environment,
                      std::initializer_list<std::string_view> variables) {
  for (const std::string_view variable : variables) {
    const std::string_view value = value_of(environment, variable);
    // "none" is the id of a torchrun that was given none.
    if (!value.empty() && value != "none") return std::string(value);
  }
  return "";
}

/// A batch script and salloc's shell are told how many tasks the job may have, but are only one.
bool is_started_by_srun(const Environment& environment) {
  constexpr int64_t first_special_step = 0xfffffff0;
  const OptionalInt step = parse_natural(first_set(environment, {"SLURM_STEP_ID", "SLURM_STEPID"}));
  return step && *step < first_special_step;
}

void describe_rank(const Environment& environment, Process& process) {
  for (const Launcher& launcher : launchers) {
    process.rank = parse_natural(value_of(environment, launcher.rank));
    if (!process.rank) continue;
    process.world_size =
        parse_natural(first_set(environment, {launcher.size, launcher.outer_size}));
    if (launcher.rank == "SLURM_PROCID" && !is_started_by_srun(environment))
      process.world_size.reset();
    process.rank_source = launcher.rank;
    break;
  }
  // Lightning numbers the workers of each node, and does not say how many a node has.
  const OptionalInt local_rank = parse_natural(value_of(environment, "LOCAL_RANK"));
  const OptionalInt size = parse_natural(value_of(environment, "WORLD_SIZE"));
  if (local_rank && size > process.world_size && process.rank_source != "RANK" &&
      value_of(environment, "NODE_RANK") == "0") {
    process.rank = local_rank;
    process.world_size = size;
    process.rank_source = "LOCAL_RANK";
  }
}

void describe_job(const Environment& environment, Process& process) {
  process.job = first_set(environment, {"GPU_PROFILE_JOB", "SLURM_JOB_ID", "TORCHELASTIC_RUN_ID",
                                        "PBS_JOBID", "FLUX_JOB_ID", "LSB_JOBID"});
  process.job_step = first_set(environment, {"SLURM_STEP_ID"});
  process.job_array = first_set(environment, {"SLURM_ARRAY_JOB_ID"});
  process.job_array_index = parse_natural(value_of(environment, "SLURM_ARRAY_TASK_ID"));
  // Each mpirun has a namespace of its own. Under Slurm it starts its remote ranks in a step and
  // its local ones in none, so Slurm's step would split it in two.
  const std::string_view mpi_run = value_of(environment, "PMIX_NAMESPACE");
  if (!mpi_run.empty() && !value_of(environment, "OMPI_COMM_WORLD_RANK").empty()) {
    (process.job.empty() ? process.job : process.job_step) = mpi_run;
  }
  // torchrun counts from 0 again in a job that Slurm has requeued.
  for (const std::string_view variable : {"TORCHELASTIC_RESTART_COUNT", "SLURM_RESTART_COUNT"}) {
    const OptionalInt count = parse_natural(value_of(environment, variable));
    if (count && *count <= max_restarts) process.restarts = process.restarts.value_or(0) + *count;
  }
}

std::vector<std::string> read_command() {
  std::string text = read_start_of("/proc/self/cmdline", max_command_bytes);
  // A program that renames itself pads the old command with zeros.
  text.erase(text.find_last_not_of('\0') + 1);
  const std::vector arguments = split(text, '\0');
  return {arguments.begin(), arguments.end()};
}

}  // namespace

// Not by getpwuid, which loads libraries into the program and may wait for a server that is down.
std::string local_user_name(uid_t uid) {
  const std::unique_ptr<FILE, int (*)(FILE*)> users(std::fopen("/etc/passwd", "re"), std::fclose);
  if (!users) return "";
  std::string line(size_t{16} << 10U, '\0');
  passwd entry{};
  passwd* found = nullptr;
  while (fgetpwent_r(users.get(), &entry, line.data(), line.size(), &found) == 0) {
    // A line that starts with + or - refers to NIS, and reads as uid 0.
    if (entry.pw_uid == uid && *entry.pw_name != '+' && *entry.pw_name != '-') return entry.pw_name;
  }
  return "";
}

Process describe_process(const Settings& settings, const Environment& environment) {
  utsname system{};
  uname(&system);
  Process process{
      .version = GPUPROFILE_VERSION,
      .host = system.nodename,
      .pid = getpid(),
      .uid = getuid(),
      .user = local_user_name(getuid()),
      .command = mask_secrets(read_command()),
      .settings = settings.chosen,
  };
  if (!settings.log.arguments) process.command = without_arguments(process.command);
  describe_rank(environment, process);
  describe_job(environment, process);
  return process;
}

}  // namespace gpuprofile
