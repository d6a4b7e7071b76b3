// Writes the modules, frames and stacks that the log lacks.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "record/interning.h"
#include "sink/log.h"

namespace gpuprofile::capture {

struct KnownFrame {
  StackFrame frame;
  /// Null unless it is machine code.
  std::shared_ptr<const Module> module;
};

/// It is written when a line first needs its id.
struct Stack {
  /// Innermost first. There is at least one.
  using Frames = std::vector<std::shared_ptr<const KnownFrame>>;

  int64_t id = 0;
  Frames frames;
  /// The writer's `era_` when it was last written.
  mutable int64_t written_in = 0;
};
using SharedStack = std::shared_ptr<const Stack>;

/// Used by the collector alone.
class StackWriter {
 public:
  StackWriter(Log& log, Notify notify) : log_(log), notify_(std::move(notify)) {}

  Stack::Frames frames_of(std::span<const StackFrame> frames);
  Stack::Frames frames_of(std::span<const uintptr_t> return_addresses);
  /// Null if there are no frames.
  static SharedStack stack_of(Stack::Frames frames);

  /// The stack's id. Empty if it is null, or if a summary has no room for it.
  OptionalInt write(const SharedStack& stack) { return write(stack, /*is_vital=*/false); }
  /// There is always room for that of a stall, a failure, or a kernel's first launch.
  OptionalInt write_vital(const SharedStack& stack) { return write(stack, /*is_vital=*/true); }

  /// From now on the log is a summary, which is to stay small whatever the program does.
  void keep_small() { room_ = std::min<int64_t>(room_, lasting_definitions); }

 private:
  OptionalInt write(const SharedStack& stack, bool is_vital);
  std::shared_ptr<const KnownFrame> share(const StackFrame& frame,
                                          std::shared_ptr<const Module> module);
  bool is_defined(int64_t id) const { return lasting_.contains(id) || later_.contains(id); }
  void define(int64_t id, const Record& record);

  Log& log_;
  Notify notify_;
  /// The latest, so that stacks share them.
  std::unordered_map<int64_t, std::shared_ptr<const KnownFrame>> frames_;
  /// The ids that the log keeps through any trouble, and the others that it should have.
  std::unordered_set<int64_t> lasting_;
  std::unordered_set<int64_t> later_;
  /// Rises each time that `later_` is forgotten.
  int64_t era_ = 1;
  int64_t breaks_seen_ = 0;
  /// For further definitions.
  int64_t room_ = INT64_MAX;
  bool has_said_full_ = false;
};

}  // namespace gpuprofile::capture
