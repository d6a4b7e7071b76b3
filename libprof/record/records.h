// What happened in a profiled process, one struct for each type of log line. docs/log-format.md
// gives the meaning of every field.
//
// What was not measured is an empty optional, string or list. The frequent records hold views,
// which last only as long as the call that hands the record over.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "record/kinds.h"

namespace gpuprofile {

inline constexpr int64_t log_format = 1;

/// An integer that may not have been measured.
using OptionalInt = std::optional<int64_t>;
inline OptionalInt unless_zero(int64_t number) {
  return number != 0 ? OptionalInt(number) : std::nullopt;
}

using Extent = std::array<int64_t, 3>;
/// Names of nested NVTX ranges, outermost first.
using RangePath = std::span<const std::string_view>;

struct CounterValue {
  std::string_view name;
  double value = 0;
  bool operator==(const CounterValue&) const = default;
};
using CounterValues = std::span<const CounterValue>;

/// One of the values that a program gave to an NVTX range or mark.
using Scalar = std::variant<int64_t, uint64_t, double, std::string>;
using Payload = std::vector<std::pair<std::string, Scalar>>;

struct Process {
  int64_t format = log_format;
  std::string version;
  std::string host;
  OptionalInt pid;
  OptionalInt uid;
  std::string user;
  OptionalInt rank;
  OptionalInt world_size;
  std::string rank_source;
  std::string job;
  std::string job_step;
  std::string job_array;
  OptionalInt job_array_index;
  OptionalInt restarts;
  OptionalInt epoch_ns;
  /// When the process began, to 10 ms. That is before the epoch, so it is negative.
  OptionalInt start_ns;
  std::vector<std::string> command;
  /// The log is of one block of gpuprofile.profile(), which the user has chosen.
  bool block_only = false;
  std::string driver_version;
  std::string cupti_version;
  std::string cupti;
  /// Those that differ from the defaults, as "section.key" and value.
  std::vector<std::pair<std::string, std::string>> settings;
};

struct Device {
  int64_t device = 0;
  std::string name;
  std::string uuid;
  std::string cc;
  OptionalInt sms;
  OptionalInt memory_bytes;
  OptionalInt max_sm_mhz;
  OptionalInt max_memory_mhz;
  OptionalInt memory_bus_bits;
};

struct Context {
  int64_t context = 0;
  OptionalInt device;
};

struct Symbol {
  std::string symbol;
  std::string mangled;
  std::string signature;
};

/// What kernels, copies and memsets have in common.
struct Operation {
  std::string_view name;
  OptionalInt id;
  OptionalInt start_ns;
  OptionalInt gpu_ns;
  OptionalInt launch_ns;
  OptionalInt cpu_ns;
  OptionalInt thread;
  OptionalInt device;
  OptionalInt context;
  OptionalInt stream;
  OptionalInt graph;
  OptionalInt node;
  RangePath ranges;
  /// The id of a CallStack.
  OptionalInt stack;

  bool timed() const { return start_ns && gpu_ns; }
};

struct Kernel : Operation {
  std::string_view symbol;
  /// For how long before `start_ns` it was on the GPU, beside the kernel before it in its stream.
  OptionalInt early_ns;
  std::optional<Extent> grid;
  std::optional<Extent> block;
  /// The blocks in a cluster, and how many clusters fit the GPU at once.
  std::optional<Extent> cluster;
  OptionalInt max_clusters;
  /// In a green context: the SMs that it may use.
  OptionalInt sms;
  /// The process has launched other code under the same name.
  bool variant = false;
  OptionalInt regs;
  OptionalInt smem_static;
  OptionalInt smem_dynamic;
  /// Local memory, which spilled registers go to, for each thread.
  OptionalInt local_bytes;
  /// The split of L1 and shared memory, where there is a preference: 1 shared, 2 L1, 3 equal.
  OptionalInt cache_requested;
  OptionalInt cache_executed;
  /// The percentage of the most shared memory that it asked an SM to keep for that use.
  OptionalInt carveout;
  std::optional<double> occupancy;
  OptionalInt blocks_per_sm;
  OccupancyLimit occupancy_limit{};
  CounterValues counters;
  /// For each counter that is a ratio, its denominator in this launch.
  CounterValues weights;
  /// Counting made this launch run alone, or more than once.
  bool disturbed = false;
  Uncounted uncounted{};
};

struct Copy : Operation {
  OptionalInt bytes;
  Memory from{};
  Memory to{};
  OptionalInt from_device;
  OptionalInt to_device;
  bool async = false;
};

struct Memset : Operation {
  OptionalInt bytes;
};

/// One launch of a whole graph, whose nodes were not traced.
struct Graph : Operation {};

/// One of the latest launches, which a Summary already counts.
struct Recent : Operation {
  std::string_view symbol;
};

/// The oldest launch of a stream that has not ended. It has no times on the GPU.
struct Unfinished : Operation {
  std::string_view symbol;
  UnfinishedReason reason{};
  /// Launches before it on its stream were not traced, and any of those may be the one.
  bool behind_untraced = false;
};

struct Range {
  std::string_view name;
  std::string_view domain;
  int64_t start_ns = 0;
  /// Absent if the range was still open when the process ended.
  OptionalInt cpu_ns;
  OptionalInt thread;
  RangePath ranges;
  Payload payload;
};

/// A moment that the program named with NVTX.
struct Mark {
  std::string_view name;
  std::string_view domain;
  int64_t time_ns = 0;
  OptionalInt thread;
  RangePath ranges;
  Payload payload;
};

/// The name that the program gave one of its threads with NVTX.
struct ThreadName {
  int64_t thread = 0;
  std::string name;
};

/// From this time on, the GPU may run work that has no record.
struct Unseen {
  int64_t time_ns = 0;
  UnseenReason reason{};
};

/// Tracing started or stopped. A log tells of that in a `call` or a `note` line, from which the
/// reader makes this record.
struct WindowEdge {
  OptionalInt time_ns;
  bool opens = false;
};

/// A call to the driver that waits, allocates, frees or loads, or a launch that failed.
struct Call {
  std::string_view name;
  CallType kind{};
  int64_t start_ns = 0;
  OptionalInt cpu_ns;
  OptionalInt thread;
  RangePath ranges;
  OptionalInt stack;
  /// For a run of polls, how many.
  OptionalInt count;
  std::string_view error;

  // Allocating and freeing.
  Memory memory{};
  OptionalInt device;
  OptionalInt address;
  OptionalInt bytes;

  // A launch that failed.
  std::string_view kernel;
  std::string_view symbol;
  std::optional<Extent> grid;
  std::optional<Extent> block;
  OptionalInt smem_dynamic;
};

// The next three are each written before their first use. An id is a hash of the rest of
// its record, so it is the same in every process.

/// A program or a library.
struct Module {
  int64_t module = 0;
  std::string path;
  /// In hex.
  std::string build_id;
};

struct StackFrame {
  int64_t frame = 0;
  FrameKind kind{};
  /// For machine code: a return address, less its module's load bias.
  OptionalInt module;
  OptionalInt offset;
  /// Where the program knows these itself, as Python does.
  std::string function;
  std::string source_file;
  OptionalInt line;
  FrameOwner owner{};
};

struct CallStack {
  int64_t stack = 0;
  /// Innermost first.
  std::vector<int64_t> frames;
};

/// A stack was taken at a kernel's launch, which need not have a line of its own.
struct LaunchStack {
  std::string symbol;
  OptionalInt id;
  OptionalInt stack;

  /// Release 0.1.0 wrote the whole stack instead: frame `i` is at `offsets[i]` in the file
  /// `modules[frames[i]]`.
  std::vector<std::string> modules;
  std::vector<std::string> build_ids;
  std::vector<int64_t> frames;
  std::vector<int64_t> offsets;
};

/// Where a thread was in its Python code, from `start_ns` for `span_ns`, while the GPU was idle.
struct HostSample {
  int64_t start_ns = 0;
  int64_t span_ns = 0;
  int64_t thread = 0;
  int64_t stack = 0;
};

/// Where a thread was in its Python code when work stalled or faulted.
struct ThreadStack {
  int64_t time_ns = 0;
  OptionalInt thread;
  int64_t stack = 0;
};

/// The part of a Summary's launches that came from one stack, since the last such record.
struct StackTotal {
  OperationKind kind{};
  std::string name;
  std::string symbol;
  int64_t stack = 0;
  int64_t count = 0;
  int64_t total_ns = 0;
  /// It is scaled up from a sample, so it is good only as a share of that name's total.
  bool estimated = false;
};

/// One member of a group of ranks that NCCL has joined, and how far it has come.
struct Communicator {
  /// NCCL's hash in hex, which is the same on all members.
  std::string communicator;
  OptionalInt size;
  OptionalInt member;
  OptionalInt time_ns;
  /// The last collective that it has called, all-to-alls aside.
  OptionalInt seq;
  CollectiveOp op{};
  OptionalInt bytes;
  OptionalInt all_to_all_seq;
};

/// What a program asked of NCCL.
struct CollectiveCall {
  std::string_view communicator;
  CollectiveOp op{};
  OptionalInt bytes;
  /// The whole array is `bytes` for each member.
  bool per_member = false;
  auto operator<=>(const CollectiveCall&) const = default;
};

/// One call, with the `id`, `node` and times of the kernel that carried it out.
struct Collective : CollectiveCall {
  OptionalInt seq;
  /// How often its graph had been launched before.
  OptionalInt replay;
  OptionalInt member;
  OptionalInt peer;
  OptionalInt root;
  OptionalInt id;
  OptionalInt node;
  OptionalInt start_ns;
  OptionalInt gpu_ns;
  /// Its part of the bytes of a kernel that carried out several.
  std::optional<double> share;
  /// The call's kernel was full, and this is a further one.
  bool continued = false;
};

/// Calls whose kernels are in summaries, since the last such record.
struct CollectiveTotal : CollectiveCall {
  int64_t count = 0;
  /// How many kernels they took, of which a shared one counts by its share.
  double launches = 0;
  /// Those of `count` whose time is in `total_ns`.
  int64_t timed = 0;
  int64_t total_ns = 0;
};

/// Unified memory moving, or the page faults that make it move.
struct Migration {
  MigrationKind kind{};
  int64_t start_ns = 0;
  OptionalInt gpu_ns;
  OptionalInt device;
  OptionalInt bytes;
  OptionalInt faults;
};

struct Health {
  int64_t time_ns = 0;
  int64_t device = 0;
  OptionalInt sm_mhz;
  OptionalInt memory_mhz;
  OptionalInt power_mw;
  OptionalInt temperature_c;
  /// Used by the whole GPU since the driver was loaded.
  OptionalInt energy_mj;
  /// By all processes on the GPU.
  OptionalInt memory_used_bytes;
  /// Why clocks were held down since the last line: "power", "thermal" or "hardware".
  std::vector<std::string> throttle;
  /// NVML would not say whether they were.
  bool throttle_unknown = false;
};

/// Counters of the whole GPU over a stretch of time.
struct Sample {
  int64_t start_ns = 0;
  int64_t span_ns = 0;
  int64_t device = 0;
  CounterValues counters;
};

/// How often a kernel's warps were found at one place in its code, since the last such record.
struct PcSamples {
  std::string name;
  std::string symbol;
  /// What tells its variants apart, as in Kernel.
  std::optional<Extent> block;
  OptionalInt regs;
  OptionalInt smem_static;
  OptionalInt smem_dynamic;
  /// The launches that were sampled. Only the first of a kernel's places has it.
  OptionalInt count;

  /// The line, and then each call that it was inlined at. With neither lines nor an offset, the
  /// record stands for all the places that had too few samples to be listed.
  std::vector<std::string> files;
  std::vector<int64_t> lines;
  std::vector<std::string> functions;
  std::vector<std::string> texts;
  /// Where there is no line: in the only one of `functions`.
  OptionalInt offset;
  SourceGap gap{};

  /// Stall reasons, and the samples of each.
  std::vector<std::string> reasons;
  std::vector<int64_t> samples;
};

/// The totals of launches that have no lines of their own.
struct Summary {
  OperationKind kind{};
  std::string_view name;
  std::string_view symbol;
  OptionalInt device;
  int64_t start_ns = 0;
  int64_t span_ns = 0;
  int64_t count = 0;
  /// Of `count`: those with no times, which the figures below leave out.
  OptionalInt untimed;
  /// Of `count`: those that were not timed, and are taken to be like those that were.
  OptionalInt estimated;
  OptionalInt total_ns;
  /// Of `total_ns`, as in Uncertainty. The bias is a part of the error.
  OptionalInt error_ns;
  OptionalInt bias_ns;
  OptionalInt min_ns;
  OptionalInt max_ns;
  OptionalInt bytes;
  /// Of a kernel: the largest grid, in blocks.
  OptionalInt max_blocks;
  /// Of a kernel whose name is not mangled: what tells its variants apart, as in Kernel.
  std::optional<Extent> block;
  bool variant = false;
  OptionalInt regs;
  OptionalInt smem_static;
  OptionalInt smem_dynamic;
  /// A time, then how many launches took about that long; and so on, ascending.
  std::span<const int64_t> histogram;
  /// Its place in a Checkpoint's lists.
  OptionalInt row;
};

/// In short form, the totals that are waiting for their next Summary. They count only if that never
/// comes, as when the process is killed.
struct Checkpoint {
  int64_t start_ns = 0;
  int64_t span_ns = 0;
  /// By row. Each list ends at its last number that is not 0.
  std::vector<int64_t> counts;
  std::vector<int64_t> untimed_counts;
  std::vector<int64_t> totals_us;
  std::vector<int64_t> error_percents;
  std::vector<int64_t> byte_counts;
};

/// How long a device was busy with launches that have no lines of their own.
struct Interval {
  int64_t device = 0;
  int64_t start_ns = 0;
  int64_t span_ns = 0;
  int64_t busy_ns = 0;
  bool estimated = false;
  /// Of `busy_ns`, as in Summary.
  OptionalInt error_ns;
  OptionalInt bias_ns;
  /// For how much longer the program waited for the device than any estimate explains.
  OptionalInt unknown_ns;
};

/// The process is alive, and has had nothing else to log.
struct Heartbeat {
  int64_t time_ns = 0;
};

/// How to read one of the names in a kernel's `counters`.
struct Counter {
  std::string name;
  std::string unit;
  Combine combine{};
  std::string expression;
};

struct Note {
  Level level{};
  std::string code;
  std::string text;
  /// For a note that tracing starts or stops: when.
  OptionalInt time_ns;
  /// For a note that a counter is left out: which, as the config spells it. It is not logged.
  std::string counter;
};

struct End {
  OptionalInt time_ns;
  int64_t kernels = 0;
  int64_t lost = 0;
  /// "SIGTERM", if that ended the process.
  std::string signal;
};

using Record =
    std::variant<Kernel, Copy, Memset, Range, Process, Device, Symbol, Counter, Note, End,
                 Unfinished, Context, Graph, Recent, Call, LaunchStack, Migration, Health, Sample,
                 Summary, Interval, Heartbeat, Mark, ThreadName, Unseen, WindowEdge, Module,
                 StackFrame, CallStack, Checkpoint, HostSample, ThreadStack, StackTotal,
                 Communicator, Collective, CollectiveTotal, PcSamples>;

template <class... Types>
bool holds_any(const Record& record) {
  return (std::holds_alternative<Types>(record) || ...);
}

/// For `std::visit(Overloaded{...}, record)`.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace gpuprofile
