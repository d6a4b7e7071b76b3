// What launch sampling takes to be alike: the launches of one kernel at about one size, the copies
// in one direction of about one size, or the launches of graphs that hold the same work.
#pragma once

#include <algorithm>
#include <atomic>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/clock.h"
#include "capture/collector/lines/tally.h"
#include "capture/program/known_kernels.h"
#include "cupti/sampling/stopwatch.h"

namespace gpuprofile::capture {

/// About what each of these costs the program, as measured in PyTorch on an H200.
namespace cost_ns {
inline constexpr int64_t bracket = 20'000;
inline constexpr int64_t timed_node = 6'000;
inline constexpr int64_t cloned_node = 2'500;
inline constexpr int64_t instantiated_node = 15'000;
}  // namespace cost_ns

/// One of the program's contexts. It is never freed.
struct Place {
  cupti::Context context = nullptr;
  int64_t device = 0;
  cupti::Stopwatch& stopwatch;
  /// Its context may be gone, and with it what we made there.
  mutable std::atomic<bool> has_ended = false;
};

/// A kernel, a copy or a memset.
struct Work {
  OperationKind kind{};
  /// A kernel's mangled name, or a copy's such as "memcpyHtoD". The text is never freed.
  const char* name = nullptr;
  const KnownKernel* kernel = nullptr;
  std::optional<Build> build;
  /// Its blocks or bytes. Only a graph's nodes have these for good.
  int64_t size = 0;

  auto operator<=>(const Work&) const = default;
};

/// Any thread may use it, and it is never freed.
struct alignas(64) Launcher {
  static constexpr uint32_t always = UINT32_MAX;

  /// A launch gets a bracket if its random number is at most this. The collector sets it.
  std::atomic<uint32_t> odds = always;
  /// Past so many brackets, each one halves the odds, until the collector next sets both.
  std::atomic<int32_t> spare_brackets = 8;
  /// Which kind of bracket is safe. See BracketKind::watched.
  enum class Ending : uint8_t {
    unknown,
    by_itself,
    /// It has ended, but perhaps only because later work could run beside it.
    in_doubt,
  };
  std::atomic<Ending> ending = Ending::unknown;
  /// The name of the stream of its first bracket.
  std::atomic<const void*> first_stream = nullptr;

  // The rest never changes.
  /// They are numbered from 0.
  size_t number = 0;
  int64_t device = 0;
  bool is_graph = false;
  bool involves_host = false;
  int64_t sample_cost_ns = cost_ns::bracket;
  /// One, but for a graph. None if the graph's work is not known.
  std::vector<Work> work;

  /// What a bracket round it times.
  Work whole() const { return is_graph ? Work{OperationKind::graph, "graph"} : work.front(); }

  /// `count` goes up with each launch. The ranks of a job count alike, so they mostly time the same
  /// launches, and do not each make the others wait in turn.
  bool is_drawn(uint64_t count) const {
    count *= 0x9E37'79B9'7F4A'7C15;
    count = (count ^ (count >> 32U)) * 0xBF58'476D'1CE4'E5B9;
    return count >> 32U <= odds.load(std::memory_order_relaxed);
  }

  void took_bracket() {
    if (--spare_brackets < 0) odds = odds / 2;
  }
};

/// Time that the program may be made to lose. Any thread may use it.
class Allowance {
 public:
  explicit Allowance(Duration full) : full_ns_(full.count()), left_ns_(full_ns_) {}

  /// The last one may overdraw it.
  bool spend(int64_t ns) {
    if (left_ns_ <= 0) return false;
    left_ns_ -= ns;
    return true;
  }
  void refill(int64_t ns) { left_ns_ += std::min(ns, full_ns_ - left_ns_); }

 private:
  const int64_t full_ns_;
  std::atomic<int64_t> left_ns_;
};

}  // namespace gpuprofile::capture
