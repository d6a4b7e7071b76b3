// What we keep of one trace. PyTorch writes its events by kind and not by time, so they are all
// sorted, on disk if need be, before the first becomes a record.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "input/readers/reading.h"
#include "input/torch/texts.h"
#include "model/spill/spilling_sorter.h"

namespace gpuprofile::tool::torch {

/// Stands for a number that the trace does not give. A std::optional would be twice the size.
inline constexpr int64_t missing = -1;
inline OptionalInt if_given(int64_t number) {
  return number >= 0 ? OptionalInt(number) : std::nullopt;
}

/// Of spans with the same times, an earlier kind is taken to hold a later one.
enum class SpanKind : uint8_t { python, annotation, torch_operator, call };

/// Something that a thread of the host did.
struct Span {
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  int64_t thread = 0;
  /// It rises in the order in which spans of one kind began.
  int64_t id = 0;
  /// A forward operator and its backward work have the same one.
  int64_t sequence = missing;
  /// For backward work: PyTorch's own number, from 1, for the thread of its forward operator.
  int64_t forward_thread = 0;
  TextId name{};
  TextId shapes{};
  SpanKind kind{};
  CallType call_type{};

  auto key() const { return std::tuple(start_ns, -end_ns, kind, id); }
};

/// A call to CUDA, which may have launched work.
struct Launch {
  int64_t correlation = missing;
  int64_t start_ns = 0;
  int64_t cpu_ns = missing;
  int64_t thread = 0;
  TextId name{};

  bool is_known() const { return cpu_ns != missing; }
  auto key() const { return std::tuple(correlation, start_ns); }
};

/// What PyTorch notes on one of NCCL's kernels.
struct Exchange {
  int64_t bytes = missing;
  int64_t size = missing;
  int64_t peer = missing;
  /// Its kernels share one.
  int64_t operator_id = missing;
  TextId group{};
  /// As PyTorch lists them: "[0, 4]".
  TextId ranks{};
  CollectiveOp op{};
};

/// A kernel, a copy or a memset.
struct Work {
  int64_t start_ns = 0;
  int64_t gpu_ns = 0;
  int64_t device = missing;
  int64_t context = missing;
  int64_t stream = missing;
  int64_t graph = missing;
  int64_t bytes = missing;
  int64_t regs = missing;
  int64_t smem = missing;
  Extent grid{missing};
  Extent block{missing};
  /// It has only a correlation until its call is found, and work from before the trace has no call.
  Launch launch;
  Exchange exchange;
  TextId name{};
  OperationKind kind{};

  int64_t asked_ns() const { return launch.is_known() ? launch.start_ns : start_ns; }
  auto key() const { return std::tuple(launch.correlation, start_ns, stream); }
};

template <class T>
struct ByKey {
  bool operator()(const T& a, const T& b) const { return a.key() < b.key(); }
};

inline constexpr size_t sorter_bytes = 8 * read_limits::mebibyte;

/// Times are as in the file, in nanoseconds.
struct Trace {
  SpillingSorter<Span, ByKey<Span>> spans{sorter_bytes};
  SpillingSorter<Launch, ByKey<Launch>> launches{sorter_bytes};
  SpillingSorter<Work, ByKey<Work>> work{sorter_bytes};
  Texts names{read_limits::trace_names_bytes};
  Texts shapes{read_limits::trace_shapes_bytes};

  Process process;
  std::map<int64_t, Device> devices;
  /// The Unix time from which the file's times count.
  int64_t base_ns = 0;
  int64_t first_ns = INT64_MAX;
  bool has_work = false;
  bool has_python = false;
  bool lost_shapes = false;
  /// Events with no times or no name.
  int64_t unusable_events = 0;
};

}  // namespace gpuprofile::tool::torch
