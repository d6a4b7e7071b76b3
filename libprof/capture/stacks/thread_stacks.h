// What one of the program's threads keeps from one stack to the next.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "capture/stacks/calling_threads.h"
#include "capture/stacks/native_stacks.h"
#include "capture/stacks/stack_note.h"

namespace gpuprofile::capture {

/// The stacks that the collector has been told of, by their hashes. It starts again when it is
/// full, so memory stays flat even if every stack is new.
class SlotTable {
 public:
  /// A step with more stacks than this has to read each of them in full each time.
  static constexpr size_t max_stacks = 1U << 14U;

  /// `no_stack` if it is new.
  StackSlot find(uint64_t hash) const {
    const uint64_t entry = entries_[place_for(hash)];
    return entry != 0 ? static_cast<StackSlot>(entry) : no_stack;
  }

  /// `define` gets the new stack's slot, and returns whether the collector will learn of it.
  StackSlot add(uint64_t hash, const auto& define) {
    if (used_ == max_stacks) {
      std::ranges::fill(entries_, 0);
      used_ = 0;
    }
    if (2 * used_ == entries_.size()) grow();
    // With a few to spare, since a note may hold a slot from just before the table starts again.
    constexpr StackSlot slots = max_stacks + 8;
    const auto slot = static_cast<StackSlot>(last_slot_ % slots + 1);
    if (!define(slot)) return no_stack;
    entries_[place_for(hash)] = (hash & hash_bits) | slot;
    ++used_;
    return last_slot_ = slot;
  }

 private:
  /// Of an entry. The others are its slot, which is never 0.
  static constexpr uint64_t hash_bits = ~uint64_t{UINT16_MAX};

  size_t place_for(uint64_t hash) const {
    const size_t last = entries_.size() - 1;
    size_t place = hash >> 40U & last;
    while (entries_[place] != 0 && ((entries_[place] ^ hash) & hash_bits) != 0)
      place = (place + 1) & last;
    return place;
  }

  void grow() {
    for (const uint64_t entry :
         std::exchange(entries_, std::vector<uint64_t>(2 * entries_.size()))) {
      if (entry != 0) entries_[place_for(entry)] = entry;
    }
  }

  std::vector<uint64_t> entries_ = std::vector<uint64_t>(512);
  size_t used_ = 0;
  StackSlot last_slot_ = 0;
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
    int64_t thread = 0;
    int64_t read_ns = 0;
  } borrowed;
  std::optional<python::OtherThreads> others;
  NativeStacks native;
  SlotTable slots;
};

}  // namespace gpuprofile::capture
