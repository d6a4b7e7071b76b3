// Numbers the calls of one member of a communicator, and keeps them for their kernel.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "record/records.h"

namespace gpuprofile::capture {

/// The calls that one kernel carries out. Their lines lack only what the kernel's line has.
struct CollectiveCalls {
  std::vector<Collective> lines;
};
using SharedCalls = std::shared_ptr<const CollectiveCalls>;

/// NCCL's own sequence numbers are for each operation apart, and leave out graphs, so ranks that
/// disagree on an operation would not be seen to. Never moved, since lines view its name.
class CallBook {
 public:
  /// A group's further calls are numbered, but get no lines.
  static constexpr size_t max_grouped = 1U << 16U;

  CallBook(uint64_t communicator, OptionalInt size, OptionalInt member);
  CallBook(const CallBook&) = delete;
  CallBook& operator=(const CallBook&) = delete;

  /// `other` is the peer or the root.
  void add(CollectiveOp op, OptionalInt bytes, OptionalInt other);
  /// No more calls will join those since the last time.
  void end_group();
  bool awaits_kernel() const { return !group_.empty() || (ended_ && kernels_ == 0); }
  /// For a kernel that is being launched now. Null if there has been no call.
  SharedCalls take();

  /// Who it is, and its last calls.
  const Communicator& progress() const { return progress_; }

 private:
  bool is_all_to_all() const;
  void number(Collective& call);

  Communicator progress_;
  std::vector<Collective> group_;
  SharedCalls ended_;
  /// How many kernels have been launched for `ended_`.
  int64_t kernels_ = 0;
  /// By direction and peer.
  std::map<std::pair<CollectiveOp, int64_t>, int64_t> messages_;
};

}  // namespace gpuprofile::capture
