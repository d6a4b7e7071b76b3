// The line for each piece of work on the GPU.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "capture/launch.h"
#include "capture/program/known_kernels.h"
#include "capture/sources/collectives/collective_lines.h"
#include "capture/stacks/stack_writer.h"
#include "cupti/driver.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// Used by the collector alone. Takes times on the monotonic clock, and logs them from the epoch.
class LaunchLines {
 public:
  LaunchLines(Log& log, KnownKernels& kernels, int64_t epoch_ns, Notify notify)
      : stacks(log, std::move(notify)),
        collectives(log, epoch_ns),
        log_(log),
        kernels_(kernels),
        epoch_ns_(epoch_ns) {}

  void write(const cupti::Gpu& gpu);
  void write(const Launch& launch, const Counts& counts);
  void limit_sms(const cupti::GreenContextCreated& green) { sms_[green.context] = green.sms; }
  void write_recent(const Launch& launch);
  /// Also for a kernel that the filter leaves out, since it is what holds up the others.
  void write_unfinished(const Launch& launch, UnfinishedReason reason, bool untraced = false);
  /// How many of those there have been.
  int64_t unfinished() const { return unfinished_; }

  const KnownKernel& known(const cupti::Activity& kernel) { return seen(kernel).known; }
  /// Whether its context has launched other code under this name. That is how Triton and XLA name
  /// the variants of one function, whereas C++ gives each its own name.
  bool is_variant(const Launch& launch);
  /// The name that the log shows.
  std::string_view name_of(const cupti::Activity& activity);
  /// Writes the kernel's `symbol` line, if this is its first use. Empty for other work.
  std::string_view symbol_of(const cupti::Activity& activity);
  std::string_view symbol_of(const KnownKernel& kernel);

  /// CUPTI's ids have 32 bits, and wrap within a day. Ours go on counting.
  int64_t id_of(uint32_t correlation);
  /// CUPTI counts from 1 again if another profiler has shut it down.
  void restart_ids();
  int64_t since_epoch(int64_t time_ns) const { return time_ns - epoch_ns_; }

  StackWriter stacks;
  CollectiveLines collectives;

 private:
  struct Seen {
    const KnownKernel& known;
    /// Empty until its line is written.
    std::string_view symbol;
    /// Those of the last launch, which the next one usually repeats.
    std::pair<uint32_t, cupti::BlockNeeds> device_and_needs;
    std::optional<cupti::Occupancy> occupancy;
    /// For each context, the first function that it launched under this name.
    std::map<uint32_t, const void*> first_function;
  };

  Seen& seen(const cupti::Activity& kernel);
  Operation operation(const Launch& launch);
  void write_kernel(const Launch& launch, const Counts& counts);
  void write_collectives(const Launch& launch, const Operation& line);
  void write_copy(const Launch& launch);
  void write_migration(const cupti::Activity& activity);
  const std::optional<cupti::Occupancy>& occupancy_of(const cupti::Activity& kernel);

  Log& log_;
  KnownKernels& kernels_;
  int64_t epoch_ns_;
  std::vector<cupti::SmLimits> limits_;
  /// Of each green context.
  std::map<uint32_t, int64_t> sms_;
  std::unordered_map<const char*, Seen> seen_;
  std::unordered_set<const KnownKernel*> symbols_written_;
  int64_t unfinished_ = 0;
  int64_t id_offset_ = 0;
  int64_t highest_id_ = 0;
  /// Without the offset.
  OptionalInt last_id_;
};

}  // namespace gpuprofile::capture
