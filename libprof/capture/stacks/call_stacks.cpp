#include "capture/stacks/call_stacks.h"

#include "capture/stacks/python/frames.h"

namespace gpuprofile::capture {
namespace {

bool runs_backward_pass(const std::shared_ptr<const KnownFrame>& known) {
  return known->frame.source_file.ends_with(backward_pass_file) ||
         known->frame.function == "_engine_run_backward";
}

}  // namespace

bool CallStacks::add(int64_t thread, const HostEvent& event) {
  if (const auto* defined = std::get_if<StackDefined>(&event.what)) {
    define(threads_[thread], *defined, event);
    return true;
  }
  const bool has_ended = std::holds_alternative<OperatorEnded>(event.what);
  // It stands in for the launch that the operator did not make.
  if (has_ended) of(thread, event, /*launches=*/true);
  return has_ended;
}

void CallStacks::define(Thread& thread, const StackDefined& defined, const HostEvent& event) {
  if (defined.slot >= thread.stacks.size()) thread.stacks.resize(size_t{defined.slot} + 1);
  thread.stacks[defined.slot] = StackWriter::stack_of(
      defined.is_native ? writer_.frames_of(event.text_as<uintptr_t>())
                        : writer_.frames_of(python::unpack_frames(event.text())));
}

SharedStack CallStacks::of(int64_t thread_id, const HostEvent& event, bool launches) {
  const std::span notes = event.text_as<StackNote>();
  if (notes.empty()) return nullptr;
  const StackNote& note = notes.front();
  Thread& thread = threads_[thread_id];
  SharedStack stack = stack_for(thread, note);
  if (launches && std::exchange(thread.next_node, note.next_node) != note.next_node)
    remember_forward(note.next_node, stack);
  return stack;
}

SharedStack CallStacks::stack_for(const Thread& thread, const StackNote& note) {
  const auto in_slot = [&](StackSlot slot) {
    return slot < thread.stacks.size() ? thread.stacks[slot] : nullptr;
  };
  SharedStack own = in_slot(note.own);
  Outer outer;
  if (note.borrowed != no_stack) {
    // On the CPU, the thread that calls `backward` does the work itself.
    if (own && std::ranges::any_of(own->frames, runs_backward_pass)) return own;
    outer = {.stack = in_slot(note.borrowed), .is_inferred = true};
  } else if (note.running_node.thread != 0 && note.next_node.thread != 0) {
    outer = forward_of(note.running_node);
  }
  return outer.stack ? join(own, outer) : own;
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

SharedStack CallStacks::join(const SharedStack& own, const Outer& outer) {
  constexpr size_t max_joined = 1U << 14U;
  if (joined_.size() == max_joined) joined_.clear();
  SharedStack& joined =
      joined_[{own ? own->id : 0, outer.stack->id, outer.is_backward, outer.is_inferred}];
  if (joined) return joined;

  Stack::Frames frames;
  if (own)
    frames.assign(own->frames.begin(), std::ranges::find_if(own->frames, runs_backward_pass));
  std::vector<StackFrame> marks;
  if (outer.is_backward) marks.push_back({.kind = FrameKind::backward});
  if (outer.is_inferred) marks.push_back({.kind = FrameKind::inferred});
  std::ranges::copy(writer_.frames_of(marks), std::back_inserter(frames));
  std::ranges::copy(outer.stack->frames, std::back_inserter(frames));
  // Backward work may have backward work of its own.
  frames.resize(std::min(frames.size(), 2 * python::max_frames));
  joined = StackWriter::stack_of(std::move(frames));
  return joined;
}

void CallStacks::remember_forward(const AutogradNode& next_node, const SharedStack& stack) {
  // A step of a large model makes a few thousand nodes.
  constexpr size_t max_forward = 1U << 16U;
  if (!forward_.try_emplace(next_node, stack).second) return;
  oldest_forward_first_.push_back(next_node);
  if (oldest_forward_first_.size() <= max_forward) return;
  forward_.erase(oldest_forward_first_.front());
  oldest_forward_first_.pop_front();
}

}  // namespace gpuprofile::capture
