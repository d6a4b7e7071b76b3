// What one of the program's threads keeps from one stack to the next.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "capture/stacks/calling_threads.h"
#include "capture/stacks/native_stacks.h"
#include "capture/stacks/stack_note.h"

namespace gpuprofile::capture {

/// The hashes of the stacks that the collector has been told of. It starts again when it is half
/// full, so memory stays flat even if every stack is new.
class SlotTable {
 public:
  /// `no_stack` if it is new.
  StackSlot find(uint64_t hash) const {
    const size_t slot = place_for(hash);
    return hashes_[slot] != 0 ? static_cast<StackSlot>(slot) : no_stack;
  }

  /// `define` gets the new stack's slot, and returns whether the collector will learn of it. The
  /// slot of the stack before it stays valid.
  StackSlot add(uint64_t hash, const auto& define) {
    if (used_ >= slots / 2) {
      const uint64_t kept = hashes_[last_];
      hashes_.fill(0);
      hashes_[last_] = kept;
      used_ = 1;
    }
    const auto slot = static_cast<StackSlot>(place_for(hash));
    if (!define(slot)) return no_stack;
    hashes_[slot] = hash | 1U;
    ++used_;
    return slot;
  }
  /// For a note that has two slots: the first, before the second is added.
  void keep(StackSlot slot) { last_ = slot != no_stack ? slot : last_; }

 private:
  static constexpr unsigned slot_bits = 13;
  static constexpr size_t slots = size_t{1} << slot_bits;

  size_t place_for(uint64_t hash) const {
    size_t slot = hash >> (64 - slot_bits);
    while (hashes_[slot] != 0 && hashes_[slot] != (hash | 1U)) slot = (slot + 1) % slots;
    return slot;
  }

  std::array<uint64_t, slots> hashes_{};
  size_t used_ = 0;
  size_t last_ = 0;
};

struct ThreadStacks {
  /// Null outside Python programs.
  std::shared_ptr<CallingThread> calling;
  /// Its last stack had Python frames.
  bool is_in_python = false;
  /// As it was at its last launch.
  AutogradNode next_node;
  /// A bit for each pushed NVTX range, the innermost lowest: whether it is a PyTorch operator's.
  uint64_t operator_ranges = 0;

  /// The last stack that it read from another thread.
  struct Borrowed {
    std::string frames;
    uint64_t hash = 0;
    int64_t read_ns = 0;
  } borrowed;
  std::optional<python::OtherThreads> others;
  NativeStacks native;
  SlotTable slots;
};

}  // namespace gpuprofile::capture
