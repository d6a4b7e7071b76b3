// What the simulated GPU is asked to do.
#pragma once

#include <cuda.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace fake_cuda {

using Extent = std::array<unsigned, 3>;

/// A kernel's mangled name. Once its module is unloaded and its records are delivered, the text is
/// overwritten and its address goes to the next kernel that is loaded.
using Name = std::shared_ptr<const std::string>;
Name make_name(const char* text);

inline constexpr uint16_t registers_per_thread = 16;

struct Kernel {
  Name name;
  Extent grid{};
  Extent block{};
  unsigned smem_dynamic = 0;
  bool cooperative = false;
  CUfunction function = nullptr;
  /// Those that the simulation knows, and room for their addresses.
  std::array<uint64_t, 2> arguments{};
  std::array<void*, 2> argument_list{};
  Extent cluster{};
  /// In percent, or negative.
  int carveout = -1;
  /// It may start while the kernel before it runs, and then waits for that one.
  bool starts_early = false;
};

/// One end of a copy.
struct Place {
  enum class Kind : uint8_t { pageable, pinned, device };
  Kind kind = Kind::pageable;
  CUcontext context = nullptr;
};

struct Copy {
  size_t bytes = 0;
  Place from;
  Place to;
  bool async = false;
};

struct Memset {
  size_t bytes = 0;
};

/// The launch of a graph as a whole. It follows the nodes on their stream, and takes no time.
struct WholeGraph {
  std::shared_ptr<const struct Work> first_node;
};

/// Managed memory that a kernel draws to the GPU, or the page faults that do it.
struct Migration {
  size_t bytes = 0;
  bool as_faults = false;
};

/// A timed event, or with no event a wait for a word in the host's memory to reach a value.
struct Marker {
  CUevent event = nullptr;
  const volatile uint32_t* word = nullptr;
  uint32_t value = 0;
};

/// A launch, or a node of a graph.
struct Task {
  std::variant<Kernel, Copy, Memset, WholeGraph, Migration> what;
  int64_t duration_ns = 0;
  /// If set, the task ends early when the host makes this non-zero.
  const volatile int* flag = nullptr;
  bool faults = false;
  /// How much managed memory it touches.
  size_t managed_bytes = 0;
  /// CUPTI makes no record of it.
  bool unrecorded = false;
  /// For how long the work runs that it launches from the device.
  int64_t device_launched_ns = 0;
  /// A node that allocates: how much.
  size_t allocated_bytes = 0;
  /// A WHILE node: its body, and the rounds that the kernel in it which sets the condition asks
  /// for.
  std::shared_ptr<CUgraph_st> body;
  int64_t rounds = 0;
  /// If set, `what` means nothing.
  std::optional<Marker> marker;
};

/// Gives a kernel its behaviour: by name for the few that the simulation knows, else by shape.
Task kernel_task(Kernel kernel, void** arguments);

/// A task that was submitted to a stream.
struct Work : Task {
  enum class State : uint8_t { pending, finished, aborted };

  CUcontext context = nullptr;
  uint32_t stream = 0;
  /// 0 inside a conditional node.
  uint32_t correlation = 0;
  /// 0 outside a graph.
  uint32_t graph = 0;
  uint64_t node = 0;
  /// As its context was when it was submitted.
  bool traced_serially = false;
  bool replayed = false;

  /// The times are on the monotonic clock, and may be read once the state is `finished`.
  std::atomic<State> state = State::pending;
  int64_t queued_ns = 0;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  /// For how long before `start_ns` it was on the GPU.
  int64_t early_ns = 0;
  /// Work on other streams that must end first.
  std::vector<std::shared_ptr<const Work>> after;

  bool is_conditional() const { return correlation == 0; }
  bool ended() const { return state != State::pending; }
};

}  // namespace fake_cuda
