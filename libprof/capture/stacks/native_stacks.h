// Taking the calling thread's native stack.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gpuprofile::capture {

/// The innermost 96 return addresses. This takes 10 us or more.
std::vector<uintptr_t> unwind();

/// One thread's latest stacks. On x86-64 it knows one again without unwinding: the stack pointer is
/// the same, and each return address is still where it was.
class NativeStacks {
 public:
  struct Stack {
    std::vector<uintptr_t> addresses;
    uint64_t hash = 0;
  };

  /// It lasts until the next call.
  const Stack& take();

 private:
  struct Known : Stack {
    /// 0 if it cannot be known again.
    uintptr_t frame = 0;
    /// Where each return address lay.
    std::vector<uintptr_t> slots;

    bool is_still_there() const;
  };

  std::vector<Known> known_;
  size_t oldest_ = 0;
};

}  // namespace gpuprofile::capture
