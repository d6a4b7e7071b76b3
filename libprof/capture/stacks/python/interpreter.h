// The CPython in this process. We do not link to it, take its GIL or touch its reference counts.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>

#include "capture/stacks/python/layout.h"

namespace gpuprofile::capture::python {

/// An address in the interpreter's memory.
using Address = uintptr_t;

/// Any thread may use it, and it is never destroyed.
class Interpreter {
 public:
  /// Null if the process has none, or if its stacks cannot be read. `obstacle` then says why.
  /// It must not be called again once it has found one.
  static const Interpreter* find(std::string& obstacle);

  /// The calling thread's `PyThreadState`, or 0.
  Address this_thread() const { return this_thread_(); }
  /// The first in the main interpreter's list, or 0.
  Address first_thread() const;
  /// From then on, the state of any thread may have been freed.
  bool is_finalizing() const { return is_finalizing_() != 0; }

  /// A new code object often gets the address of one that has just been freed. An address stands
  /// for the same code for as long as this number stays the same.
  static uint32_t generation_of(Address code) {
    return generation(code).load(std::memory_order_relaxed);
  }

  Layout layout{};
  Address code_type = 0;

 private:
  static std::atomic<uint32_t>& generation(Address code) {
    constexpr unsigned bits = 10;
    // Many addresses share each of these.
    static constinit std::array<std::atomic<uint32_t>, 1U << bits> generations{};
    return generations[code * 0x9E37'79B9'7F4A'7C15 >> (64 - bits)];
  }
  void count_freed_code() const;

  Address (*this_thread_)() = nullptr;
  int (*is_finalizing_)() = nullptr;
  Address (*main_interpreter_)() = nullptr;
  Address (*first_thread_of_)(Address interpreter) = nullptr;
};

}  // namespace gpuprofile::capture::python
