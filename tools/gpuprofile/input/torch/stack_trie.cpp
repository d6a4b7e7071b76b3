#include "input/torch/stack_trie.h"

#include "input/torch/python_frame.h"
#include "record/interning.h"

namespace gpuprofile::tool::torch {

StackNode StackTrie::with_mark(StackNode caller, FrameKind mark) {
  return caller == root ? root : child(caller, UINT32_MAX - static_cast<uint32_t>(mark));
}

StackNode StackTrie::child(StackNode caller, uint32_t frame) {
  const uint64_t key = (uint64_t{caller} << 32U) | frame;
  if (const auto found = children_.find(key); found != children_.end()) return found->second;
  if (nodes_.size() == max_nodes) {
    overflowed_ = true;
    return caller;
  }
  nodes_.push_back({caller, frame});
  return children_[key] = static_cast<StackNode>(nodes_.size() - 1);
}

int64_t StackTrie::id_of_frame(uint32_t frame) {
  const auto [found, is_new] = frame_ids_.try_emplace(frame);
  if (!is_new) return found->second;
  const uint32_t mark = UINT32_MAX - frame;
  return found->second = intern(mark <= UINT8_MAX ? StackFrame{.kind = static_cast<FrameKind>(mark)}
                                                  : python_frame_named(names_[TextId{frame}]),
                                [&](int64_t /*id*/, const Record& record) { emit_(record); });
}

OptionalInt StackTrie::id_of(StackNode node) {
  constexpr size_t max_frames = 256;
  if (node == root || nodes_[node].id) return nodes_[node].id;
  CallStack stack;
  for (StackNode at = node; at != root && stack.frames.size() < max_frames; at = nodes_[at].caller)
    stack.frames.push_back(id_of_frame(nodes_[at].frame));
  return nodes_[node].id =
             intern(std::move(stack), [&](int64_t /*id*/, const Record& record) { emit_(record); });
}

}  // namespace gpuprofile::tool::torch
