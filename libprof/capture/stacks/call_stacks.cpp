#include "capture/stacks/call_stacks.h"

#include "capture/stacks/python/frames.h"

namespace gpuprofile::capture {
namespace {

bool runs_backward_pass(const StackFrame& frame) {
  const std::string_view file = frame.source_file;
  return file.ends_with("/torch/autograd/__init__.py") ||
         (file.ends_with("/torch/autograd/graph.py") && frame.function == "_engine_run_backward");
}

}  // namespace

bool CallStacks::add(int64_t thread, const HostEvent& event) {
  if (const auto* defined = std::get_if<StackDefined>(&event.what)) {
    define(thread, *defined, event);
    return true;
  }
  const bool has_ended = std::holds_alternative<OperatorEnded>(event.what);
  if (has_ended) noted_in(thread, event, /*is_operator=*/true);
  return has_ended;
}

void CallStacks::define(int64_t thread, const StackDefined& defined, const HostEvent& event) {
  const auto stack = std::make_shared<Stack>();
  if (defined.is_native) {
    stack->frames = writer_.write_frames(event.text_as<uintptr_t>());
  } else {
    const std::vector<StackFrame> frames = python::unpack_frames(event.text());
    stack->frames = writer_.write_frames(frames);
    const auto call = std::ranges::find_if(frames, runs_backward_pass);
    stack->in_backward = std::min<size_t>(call - frames.begin(), stack->frames.size());
  }
  threads_[thread].slots[defined.slot] = stack;
}

CallStacks::Shared CallStacks::noted_in(int64_t thread_id, const HostEvent& event,
                                        bool is_operator) {
  const std::span notes = event.text_as<StackNote>();
  if (notes.empty()) return {};
  const StackNote& note = notes.front();
  Thread& thread = threads_[thread_id];
  Shared stack = stack_for(thread, note);
  if (is_operator && std::exchange(thread.next_node, note.next_node) != note.next_node)
    remember_forward(note.next_node, stack);
  return stack;
}

OptionalInt CallStacks::of(int64_t thread, const HostEvent& event, bool launches) {
  const Shared stack = noted_in(thread, event, launches);
  if (!stack) return {};
  if (!stack->id) stack->id = writer_.write(stack->frames);
  return stack->id;
}

CallStacks::Shared CallStacks::stack_for(const Thread& thread, const StackNote& note) {
  const auto in_slot = [&](StackSlot slot) {
    const auto found = thread.slots.find(slot);
    return found != thread.slots.end() ? found->second : nullptr;
  };
  Shared own = in_slot(note.own);
  Outer outer;
  if (note.borrowed != no_stack) {
    outer = {.stack = in_slot(note.borrowed), .is_inferred = true};
  } else if (note.running_node.thread != 0 && note.next_node.thread != 0) {
    outer = forward_of(note.running_node);
  }
  return outer.stack && !outer.stack->frames.empty() ? join(own, outer) : own;
}

CallStacks::Outer CallStacks::forward_of(const AutogradNode& node) const {
  // An operator makes its node, and then launches.
  const auto launch = forward_.upper_bound(node);
  if (launch == forward_.end() || launch->first.thread != node.thread) return {};
  if (launch->first.sequence == node.sequence + 1) return {launch->second, true, false};

  // A view launches nothing, and is mostly made on the line that goes on to use it. Many nodes in a
  // row with no launch were made on the CPU, or while nothing was traced.
  constexpr uint64_t most_views = 32;
  if (launch == forward_.begin()) return {};
  const AutogradNode& before = std::prev(launch)->first;
  if (before.thread != node.thread || launch->first.sequence - before.sequence > most_views)
    return {};
  return {launch->second, true, true};
}

CallStacks::Shared CallStacks::join(const Shared& own, const Outer& outer) {
  constexpr size_t max_joined = 8192;
  if (joined_.size() == max_joined) joined_.clear();
  Shared& joined = joined_[{own, outer.stack, outer.is_backward, outer.is_inferred}];
  if (joined) return joined;

  std::vector<StackFrame> marks;
  if (outer.is_backward) marks.push_back({.kind = FrameKind::backward});
  if (outer.is_inferred) marks.push_back({.kind = FrameKind::inferred});
  const StackWriter::Frames mark_ids = writer_.write_frames(marks);
  joined = std::make_shared<Stack>();
  if (mark_ids.empty()) return joined;
  StackWriter::Frames& frames = joined->frames;
  if (own) std::copy_n(own->frames.begin(), own->in_backward, std::back_inserter(frames));
  frames.insert(frames.end(), mark_ids.begin(), mark_ids.end());
  frames.insert(frames.end(), outer.stack->frames.begin(), outer.stack->frames.end());
  // Backward work may have backward work of its own.
  frames.resize(std::min(frames.size(), 2 * python::max_frames));
  return joined;
}

void CallStacks::remember_forward(const AutogradNode& next_node, const Shared& stack) {
  // A step of a large model makes a few thousand nodes.
  constexpr size_t max_forward = 1U << 16U;
  if (!forward_.try_emplace(next_node, stack).second) return;
  oldest_forward_first_.push_back(next_node);
  if (oldest_forward_first_.size() <= max_forward) return;
  forward_.erase(oldest_forward_first_.front());
  oldest_forward_first_.pop_front();
}

}  // namespace gpuprofile::capture
