// Reading the Python stack of a thread that goes on running. It is not stopped, and gets no signal.
#pragma once

#include <pthread.h>

#include <string>
#include <unordered_map>
#include <vector>

#include "capture/stacks/python/frames.h"
#include "record/records.h"

namespace gpuprofile::capture::python {

struct Thread {
  /// Its `PyThreadState`, which may have been freed since.
  Address state = 0;
  pthread_t pthread = 0;
  /// The kernel's.
  OptionalInt id;
};

/// One thread at a time may use it. Memory is read through the kernel, which refuses what has been
/// unmapped where reading it directly would crash.
class OtherThreads {
 public:
  explicit OtherThreads(const Interpreter& interpreter) : interpreter_(interpreter) {}

  /// Those of the main interpreter.
  std::vector<Thread> list();
  /// Its packed frames. The innermost are left out if they change while they are read. Empty if it
  /// has none, or has ended.
  std::string stack_of(const Thread& thread);
  /// The `errno` with which the system forbids reading, or 0.
  int refusal() const { return memory_.refusal; }

 private:
  /// A thread's frames mostly lie side by side, so whole pages are copied and kept until `forget`.
  class Memory {
   public:
    bool read(Address from, void* to, size_t bytes);
    Address word_of_thread_state(Address at) {
      Address word = 0;
      return read(at, &word, sizeof word) ? word : 0;
    }
    void forget() { starts_.clear(); }

    int refusal = 0;

   private:
    static constexpr size_t page_bytes = 4096;
    static constexpr size_t max_pages = 16;

    bool copy(Address from, void* to, size_t bytes);

    std::vector<Address> starts_;
    std::vector<std::array<char, page_bytes>> pages_{max_pages};
  };

  std::vector<Frame> frames_of(const Thread& thread);
  /// False if the frames made no sense.
  bool pack(std::span<const Frame> frames, std::span<const uint64_t> hashes, std::string& packed);

  const Interpreter& interpreter_;
  Memory memory_;
  FrameReader<Memory> reader_{interpreter_, memory_};
  /// By `Frame::hash`.
  std::unordered_map<uint64_t, std::string> packed_frames_;
};

}  // namespace gpuprofile::capture::python
