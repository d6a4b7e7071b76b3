// From the stacks that threads note in their journals to those in the log.
#pragma once

#include <deque>
#include <map>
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
  /// The stack that the event's text notes, or null.
  SharedStack of(int64_t thread, const HostEvent& event, bool launches);
  void end_thread(int64_t thread) { threads_.erase(thread); }

 private:
  struct Thread {
    /// By slot.
    std::vector<SharedStack> stacks;
    /// As it was at its last launch.
    AutogradNode next_node;
  };
  struct Outer {
    SharedStack stack;
    bool is_backward = false;
    bool is_inferred = false;
  };

  void define(Thread& thread, const StackDefined& defined, const HostEvent& event);
  SharedStack stack_for(const Thread& thread, const StackNote& note);
  Outer forward_of(const AutogradNode& node) const;
  SharedStack join(const SharedStack& own, const Outer& outer);
  void remember_forward(const AutogradNode& next_node, const SharedStack& stack);

  StackWriter& writer_;
  std::unordered_map<int64_t, Thread> threads_;
  /// By the node that a thread was to make next: its first launch since it made the one before.
  std::map<AutogradNode, SharedStack> forward_;
  std::deque<AutogradNode> oldest_forward_first_;
  /// By the ids of the two stacks, and the marks between them.
  std::map<std::tuple<int64_t, int64_t, bool, bool>, SharedStack> joined_;
};

}  // namespace gpuprofile::capture
