// What CUPTI reports, in terms that need none of NVIDIA's headers.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "record/records.h"

struct CUctx_st;
struct CUstream_st;
struct CUfunc_st;
struct CUevent_st;

namespace gpuprofile::cupti {

using Context = CUctx_st*;
using Stream = CUstream_st*;
using Function = CUfunc_st*;
using Event = std::shared_ptr<CUevent_st>;

enum class CallKind : uint8_t {
  kernel_launch,
  graph_launch,
  copy,
  memset,
  /// Blocks until work on the GPU has ended.
  wait,
  /// Asks whether it has.
  poll,
  alloc,
  free,
  /// Loads or compiles code.
  load,
  capture_begin,
  capture_end,
  profiler_start,
  profiler_stop,
  /// Changes or destroys an executable graph.
  graph_change,
  /// Makes a stream run a function on the host, and wait for it.
  host_function,
  /// Makes a stream wait for a value in memory, or for another process or GPU.
  stream_hold,
  /// Makes a stream wait for an event.
  stream_join,
  event_record,
  stream_create,
  /// Destroys a context, or may do so.
  context_end,
  /// Unloads code, after which its kernels' handles may come to mean others.
  unload,
  /// Only its effect is of interest.
  other,
};

/// What a call changes, of the things that CUPTI's records leave out.
enum class Effect : uint8_t {
  none,
  instantiates_graph,
  updates_graph,
  makes_condition,
  makes_green_context,
  /// Under capture, it makes a node that allocates.
  allocates_in_stream,
  may_add_memory_node,
  /// The driver may map more memory for graphs, or give some back.
  readies_graph,
  trims_graph_memory,
};

/// The part that a call plays in virtual memory management, where memory lasts for as long as it
/// has a handle or a mapping.
enum class VmmStep : uint8_t { none, create, retain, release, map, unmap };

/// What a kernel launch asked for. A graph launch has only its stream and its graph, and a call
/// that waits, polls or records only its stream and its event.
struct LaunchRequest {
  /// The per-thread default stream is given by its special handle, never as null.
  Stream stream = nullptr;
  Function function = nullptr;
  const void* graph = nullptr;
  const void* event = nullptr;
  Extent grid{};
  Extent block{};
  int64_t smem_dynamic = 0;
  bool cooperative = false;
  /// The address of each argument. Null where the program passed them packed.
  void** arguments = nullptr;
  void** packed_arguments = nullptr;
};

/// What a call allocated or freed. A free has no size, and a failed allocation no address. An
/// array, and memory from cuMemCreate, have their handle for an address.
struct Allocation {
  uint64_t address = 0;
  uint64_t bytes = 0;
  /// Where a call maps or unmaps `bytes`.
  uint64_t mapped_at = 0;
  /// Where the call chooses the place itself, whatever the current context.
  OptionalInt device;
  bool on_host = false;
};

struct TransferLayout;

/// One of the driver functions that we listen to.
struct DriverFunction {
  /// Without the suffixes of its versions: "cuMemcpyHtoD".
  std::string_view name;
  CallKind kind{};
  /// A null stream means the calling thread's own.
  bool per_thread_stream = false;
  LaunchRequest (*read_request)(const void* parameters) = nullptr;
  Allocation (*read_allocation)(const void* parameters, bool succeeded) = nullptr;
  /// What it allocates or frees.
  Memory memory{};
  VmmStep vmm_step{};
  Effect effect{};
  /// For a copy or a memset. Null if its parameters are not known.
  const TransferLayout* transfer = nullptr;

  template <CallKind... kinds>
  bool is() const {
    return ((kind == kinds) || ...);
  }
  bool copies_or_sets() const { return is<CallKind::copy, CallKind::memset>(); }
  bool launches() const {
    return is<CallKind::kernel_launch, CallKind::graph_launch>() || copies_or_sets();
  }
  bool only_explains_idle() const {
    return is<CallKind::poll, CallKind::alloc, CallKind::free, CallKind::load,
              CallKind::host_function>();
  }
  bool only_concerns_counting() const {
    return is<CallKind::graph_change, CallKind::stream_hold, CallKind::stream_join>();
  }
  bool only_concerns_sampling() const {
    using enum CallKind;
    return is<event_record, stream_create, context_end, unload>();
  }
  bool is_logged(bool all_calls) const {
    return kind != CallKind::other && !only_concerns_counting() && !only_concerns_sampling() &&
           (all_calls || !only_explains_idle());
  }
  bool instantiates() const { return effect == Effect::instantiates_graph; }
  bool concerns_counting() const {
    return only_concerns_counting() || instantiates() || is<CallKind::host_function>();
  }
  bool concerns_sampling() const {
    using enum CallKind;
    return instantiates() || !is<free, load, host_function, stream_hold, other>();
  }
};

/// Goes by CUPTI's name for a function, such as "cuMemcpyHtoD_v2_ptds", so that one binary hears
/// the variants of every release. The result's name is a view of the argument.
std::optional<DriverFunction> classify(std::string_view callback_name);

/// A call to the driver, as seen on the calling thread when it enters and again when it leaves.
struct Call {
  const DriverFunction* function = nullptr;
  const void* parameters = nullptr;
  Context context = nullptr;
  uint32_t correlation = 0;
  /// The mangled name, for a kernel launch.
  const char* kernel = nullptr;
  /// On leaving: the driver's error code.
  int result = 0;

  CallKind kind() const { return function->kind; }
  LaunchRequest request() const;
  /// On leaving: a kernel has faulted, and the context can do no more work.
  bool reports_fault() const;
  /// On leaving a poll: the work has not ended.
  bool not_ready() const;
};

/// The upper half of a node's id is its graph's.
inline uint32_t graph_of(uint64_t node) { return static_cast<uint32_t>(node >> 32U); }

/// `original` is 0 for a node that is not a copy of another. Instantiating a graph copies them.
struct NodeCreated {
  uint64_t node = 0;
  uint64_t original = 0;
  bool is_captured_kernel = false;
};

struct GraphInstantiated {
  const void* handle = nullptr;
  /// As in its records. 0 before CUPTI 12.3, which cannot tell.
  uint32_t graph = 0;
  bool may_have_conditions = false;
};

/// An executable graph has taken over the nodes of `source`.
struct GraphUpdated {
  uint32_t graph = 0;
  uint32_t source = 0;
};

struct GreenContextCreated {
  uint32_t context = 0;
  uint32_t sms = 0;
};

/// The program has a graph or a kernel that can launch more work from the GPU.
struct LaunchesFromDevice {};

/// What the driver keeps for the allocations inside graphs has grown or shrunk by `bytes`.
struct GraphMemoryChanged {
  const DriverFunction* function = nullptr;
  int64_t device = 0;
  int64_t bytes = 0;
};

/// What we learn from a driver call or a resource callback, because no activity record has it.
using Fact = std::variant<NodeCreated, GraphInstantiated, GraphUpdated, GreenContextCreated,
                          LaunchesFromDevice, GraphMemoryChanged>;

/// In the order of CUPTI's kinds of copy. The letters stand for host, device, array and peer.
inline constexpr auto copy_names = std::to_array<std::string_view>(
    {"memcpy", "memcpyHtoD", "memcpyDtoH", "memcpyHtoA", "memcpyAtoH", "memcpyAtoA", "memcpyAtoD",
     "memcpyDtoA", "memcpyDtoD", "memcpyHtoH", "memcpyPtoP"});

/// Work that the GPU did, or that CUPTI gave up waiting for.
struct Activity {
  using Kind = OperationKind;

  Kind kind = Kind::kernel;
  uint32_t correlation = 0;
  /// On the monotonic clock. Both are 0 if the work was not timed.
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  uint32_t device = 0;
  uint32_t context = 0;
  uint32_t stream = 0;
  /// 0 outside a graph.
  uint32_t graph = 0;
  uint64_t node = 0;

  /// A kernel's mangled name, or a copy's such as "memcpyHtoD". The text is never freed.
  std::string_view name;

  // Kernels.
  std::array<int32_t, 3> grid{};
  std::array<int32_t, 3> block{};
  /// All 0 if it was not launched in clusters.
  std::array<int32_t, 3> cluster{};
  int32_t max_clusters = 0;
  /// What was taken off its start, as the time of the kernel before it.
  int64_t early_ns = 0;
  int32_t regs = 0;
  int32_t smem_static = 0;
  int32_t smem_dynamic = 0;
  int32_t local_bytes = 0;
  uint8_t cache_requested = 0;
  uint8_t cache_executed = 0;
  /// In percent.
  std::optional<uint8_t> carveout;

  // Copies, memsets and migrations. For page faults, `bytes` is their number.
  int64_t bytes = 0;
  Memory from{};
  Memory to{};
  MigrationKind migration{};
  /// The devices at the two ends of a peer copy.
  std::optional<std::array<uint16_t, 2>> peers;
  bool async = false;

  void set_node(uint64_t id) {
    node = id;
    graph = graph_of(id);
  }
  /// CUPTI does not say which call led to the work inside an IF, WHILE or SWITCH node.
  bool is_conditional() const { return correlation == 0 && graph != 0; }
  bool timed() const { return start_ns > 0 && end_ns >= start_ns; }
  OptionalInt gpu_ns() const { return timed() ? OptionalInt(end_ns - start_ns) : std::nullopt; }
  bool could_be_overtaken_by(const Activity& later) const {
    return later.stream != stream && later.correlation != correlation;
  }
};

/// What is in the buffers that CUPTI keeps back. It hands over a thread's records in the order of
/// their launch, so one unfinished kernel keeps back all that share or follow its buffer.
struct Withheld {
  /// A buffer's first unfinished record. Those behind it look unfinished even if they are done.
  struct Blockage {
    Activity first;
    bool other_streams = false;
  };

  /// These are not delivered again.
  std::vector<Activity> finished;
  std::vector<Blockage> blockages;
};

}  // namespace gpuprofile::cupti
