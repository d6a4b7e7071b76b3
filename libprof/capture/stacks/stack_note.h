// How a thread tells the collector of a stack: in full once, and from then on by a small number.
#pragma once

#include <cstdint>

#include "capture/stacks/autograd.h"

namespace gpuprofile::capture {

/// A place in one thread's table of stacks.
using StackSlot = uint16_t;
inline constexpr StackSlot no_stack = UINT16_MAX;

/// An event. From now on that slot stands for the stack in the event's text: packed Python frames,
/// or return addresses.
struct StackDefined {
  StackSlot slot = no_stack;
  bool is_native = false;
};

/// An event, whose text is a StackNote. One of PyTorch's operators has made a node for the backward
/// pass, and has launched nothing since.
struct OperatorEnded {};

/// The text of an event that has a stack.
struct StackNote {
  StackSlot own = no_stack;
  /// That of the Python thread for which this one seems to work.
  StackSlot borrowed = no_stack;
  // Under PyTorch. Otherwise their threads are 0.
  AutogradNode next_node;
  AutogradNode running_node;

  bool is_empty() const {
    return own == no_stack && borrowed == no_stack && running_node.thread == 0;
  }
};

}  // namespace gpuprofile::capture
