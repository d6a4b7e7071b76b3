// Where a thread stands in PyTorch's autograd, which ties backward work to its forward operator.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace gpuprofile::capture {

/// It has the functions by which Python code starts a backward pass.
inline constexpr std::string_view backward_pass_file = "/torch/autograd/__init__.py";

/// Each forward operator makes a node for the backward pass, and each thread numbers its nodes.
struct AutogradNode {
  /// PyTorch's own number for the thread, from 1.
  uint64_t thread = 0;
  uint64_t sequence = 0;

  auto operator<=>(const AutogradNode&) const = default;
};

/// It calls only what libtorch exports, and nothing that takes a lock. Any thread may use it, and
/// it is never destroyed.
class Autograd {
 public:
  /// Null unless a PyTorch is loaded whose functions we know.
  static const Autograd* find();

  /// The one that the calling thread will make next.
  AutogradNode next_node() const { return {thread_id_(), next_sequence_()}; }
  /// The one whose backward step the calling thread is running, if any.
  std::optional<AutogradNode> running_node() const;

  /// The `sequence` of a node that adds to a parameter's gradient, which no operator made.
  static constexpr uint64_t accumulates = UINT64_MAX;

 private:
  /// As a `c10::intrusive_ptr` to a node is returned.
  struct IntrusivePointer;

  uint64_t (*thread_id_)() = nullptr;
  uint64_t (*next_sequence_)() = nullptr;
  // One of these two is set.
  std::shared_ptr<const void> (*shared_node_)() = nullptr;
  IntrusivePointer (*intrusive_node_)() = nullptr;
};

}  // namespace gpuprofile::capture
