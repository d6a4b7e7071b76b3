// From the stacks that threads note in their journals to those in the log.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <unordered_map>

#include "capture/program/host_event.h"
#include "capture/stacks/stack_writer.h"

namespace gpuprofile::capture {

/// Used by the collector alone. It gives backward work the stack of its forward operator.
class CallStacks {
 public:
  explicit CallStacks(StackWriter& writer) : writer_(writer) {}

  /// False for an event that is about more than stacks.
  bool add(int64_t thread, const HostEvent& event);
  /// The id of the stack that the event's text notes, if it notes one.
  OptionalInt of(int64_t thread, const HostEvent& event, bool launches);
  void end_thread(int64_t thread) { threads_.erase(thread); }

 private:
  struct Stack {
    StackWriter::Frames frames;
    /// How many of them lie inside the call of PyTorch's backward pass. All, if there is none.
    size_t in_backward = 0;
    /// Empty until it is first used.
    OptionalInt id;
  };
  using Shared = std::shared_ptr<Stack>;
  struct Thread {
    std::unordered_map<StackSlot, Shared> slots;
    /// As it was at its last launch.
    AutogradNode next_node;
  };
  struct Outer {
    Shared stack;
    bool is_backward = false;
    bool is_inferred = false;
  };

  void define(int64_t thread, const StackDefined& defined, const HostEvent& event);
  Shared noted_in(int64_t thread, const HostEvent& event, bool is_operator);
  Shared stack_for(const Thread& thread, const StackNote& note);
  Outer forward_of(const AutogradNode& node) const;
  Shared join(const Shared& own, const Outer& outer);
  void remember_forward(const AutogradNode& next_node, const Shared& stack);

  StackWriter& writer_;
  std::unordered_map<int64_t, Thread> threads_;
  /// By the node that a thread was to make next: its first launch since it made the one before.
  std::map<AutogradNode, Shared> forward_;
  std::deque<AutogradNode> oldest_forward_first_;
  /// Each key holds its stacks, so that their addresses are not used again.
  std::map<std::tuple<Shared, Shared, bool, bool>, Shared> joined_;
};

}  // namespace gpuprofile::capture
