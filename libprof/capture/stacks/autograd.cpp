#include "capture/stacks/autograd.h"

#include <dlfcn.h>

#include <atomic>

#include "capture/stacks/loaded_code.h"

namespace gpuprofile::capture {
namespace {

/// How `torch::autograd::Node` begins, after its base class.
struct NodeFields {
  uint64_t sequence_nr;
  uint64_t topological_nr;
  uint64_t flags;
  uint64_t thread_id;
};

struct SharedNode {
  const void* virtual_functions;
  std::weak_ptr<void> self;
  NodeFields fields;
};

struct IntrusiveNode {
  const void* virtual_functions;
  std::atomic<uint64_t> references;
  NodeFields fields;
};

// A mangled name leaves out the return type. So how nodes are held, which changed after 2.11, is
// told by a function that takes one.
constexpr const char* takes_shared_node =
    "_ZN5torch8autograd4impl20set_grad_accumulatorERKN2at6TensorESt8weak_ptrINS0_4NodeEE";
constexpr const char* takes_intrusive_node =
    "_ZN5torch8autograd4impl20set_grad_accumulatorERKN2at6TensorEN3c1018weak_intrusive_ptrINS0_"
    "4NodeENS6_6detail34intrusive_target_default_null_typeIS8_EEEE";

}  // namespace

struct Autograd::IntrusivePointer {
  IntrusivePointer(const IntrusivePointer&) = delete;
  IntrusivePointer& operator=(const IntrusivePointer&) = delete;
  /// Never the last reference, as the engine holds two while the node runs.
  ~IntrusivePointer() {
    if (node != nullptr) --node->references;
  }

  IntrusiveNode* node;
};

const Autograd* Autograd::find() {
  void* const torch = loaded_library("libtorch_cpu.so");
  if (torch == nullptr) return nullptr;
  constexpr const char* current_node = "_ZN5torch8autograd16get_current_nodeEv";
  Autograd found;
  const bool is_known =
      look_up(torch, "_ZN2at14RecordFunction15currentThreadIdEv", found.thread_id_) &&
      look_up(torch, "_ZN2at15sequence_number4peekEv", found.next_sequence_) &&
      (dlsym(torch, takes_shared_node) != nullptr
           ? look_up(torch, current_node, found.shared_node_)
           : dlsym(torch, takes_intrusive_node) != nullptr &&
                 look_up(torch, current_node, found.intrusive_node_));
  return is_known ? new Autograd(found) : nullptr;
}

[[gnu::hot]] std::optional<AutogradNode> Autograd::running_node() const {
  const auto place_of = [](const auto* node) -> std::optional<AutogradNode> {
    if (node == nullptr) return {};
    return AutogradNode{node->fields.thread_id, node->fields.sequence_nr};
  };
  if (shared_node_ != nullptr)
    return place_of(static_cast<const SharedNode*>(shared_node_().get()));
  return place_of(intrusive_node_().node);
}

}  // namespace gpuprofile::capture
