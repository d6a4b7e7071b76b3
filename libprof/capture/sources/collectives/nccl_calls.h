// Follows the program's calls to NCCL, so that each of its kernels can be told what it is for.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "capture/sources/collectives/call_book.h"
#include "capture/sources/collectives/nccl_event.h"
#include "cupti/nvtx.h"

namespace gpuprofile::capture {

/// Used by the collector alone. The plugin knows every communicator's members, and NVTX each
/// message's peer. Either will do without the other.
class NcclCalls {
 public:
  /// Those of further communicators have no identity.
  static constexpr size_t max_members = 4096;

  /// `joined` gets each member before its first call.
  explicit NcclCalls(std::function<void(const Communicator&)> joined)
      : joined_(std::move(joined)) {}

  void add(int64_t thread, const NcclEvent& event);
  void add(int64_t thread, const cupti::Annotation& annotation);
  /// For a kernel that the thread is launching now. Null unless NCCL is.
  SharedCalls take(int64_t thread);

  const std::deque<CallBook>& books() const { return books_; }
  /// It goes up with each call.
  int64_t calls() const { return calls_; }

 private:
  struct Known {
    /// By their rank.
    std::map<OptionalInt, CallBook*> members;
    bool plugin_hears_calls = false;
  };
  struct HeardCall {
    CollectiveOp op{};
    OptionalInt bytes;
    OptionalInt other;
    /// The plugin has said which member made it.
    bool is_booked = false;
  };
  struct Thread {
    /// How many of NCCL's NVTX ranges are open, and how many of its groups.
    int ranges = 0;
    int groups = 0;
    std::optional<HeardCall> call;
    /// Those with calls in the current group, of which the plugin will say nothing.
    std::vector<CallBook*> waiting;
    CallBook* launching = nullptr;
  };

  CallBook* book_of(uint64_t communicator, OptionalInt size, OptionalInt member);
  void opened(Thread& state, const cupti::Annotation& range);
  void closed(Thread& state, const cupti::Annotation& range);

  std::function<void(const Communicator&)> joined_;
  std::deque<CallBook> books_;
  std::unordered_map<uint64_t, Known> communicators_;
  /// Only those that are in NCCL now.
  std::unordered_map<int64_t, Thread> threads_;
  int64_t calls_ = 0;
};

}  // namespace gpuprofile::capture
