// Python stacks as a tree of their frames. One becomes records only when something refers to it.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "input/torch/texts.h"
#include "record/records.h"

namespace gpuprofile::tool::torch {

enum StackNode : uint32_t {};

class StackTrie {
 public:
  /// The stack with no frames.
  static constexpr StackNode root{};
  /// Past this many, a new stack ends at its innermost frame that is known.
  static constexpr size_t max_nodes = 500'000;

  StackTrie(const Texts& names, std::function<void(const Record&)> emit)
      : names_(names), emit_(std::move(emit)) {}

  StackNode with_function(StackNode caller, TextId name) { return child(caller, name); }
  /// `mark` is `backward` or `inferred`.
  StackNode with_mark(StackNode caller, FrameKind mark);

  /// Emits the stack and its frames if they are new. Empty for the root.
  OptionalInt id_of(StackNode node);
  bool overflowed() const { return overflowed_; }

 private:
  struct Node {
    StackNode caller{};
    /// A TextId, or a mark counted down from the greatest value.
    uint32_t frame = 0;
    OptionalInt id;
  };

  StackNode child(StackNode caller, uint32_t frame);
  int64_t id_of_frame(uint32_t frame);

  const Texts& names_;
  std::function<void(const Record&)> emit_;
  std::vector<Node> nodes_ = std::vector<Node>(1);
  std::unordered_map<uint64_t, StackNode> children_;
  std::unordered_map<uint32_t, int64_t> frame_ids_;
  bool overflowed_ = false;
};

}  // namespace gpuprofile::tool::torch
