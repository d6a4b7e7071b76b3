// Takes the stack of a call to the driver, on the thread that makes it.
#pragma once

#include <atomic>

#include "capture/program/journal.h"
#include "capture/stacks/calling_threads.h"
#include "capture/stacks/stack_note.h"
#include "record/message.h"

namespace gpuprofile::capture {

/// Any thread may use it. A stack that the thread has had before takes no lock and allocates
/// nothing.
class StackTaker {
 public:
  StackTaker(bool is_on, Notify notify) : is_on_(is_on), notify_(std::move(notify)) {}

  /// What a stack is taken for.
  enum class For : uint8_t {
    /// Only a Python stack is worth its cost.
    launch,
    /// The same, but the launches before it have none, so its forward operator cannot be found.
    sampled_launch,
    /// A wait, an allocation or a copy. Outside Python, its native stack is taken.
    other_call,
  };
  StackNote take(Journal& journal, For purpose) {
    if (!is_on_ || (python() == nullptr && purpose != For::other_call)) return {};
    return take_any(journal, purpose);
  }

  /// A view launches nothing, so its line is only known if PyTorch emits a range for it.
  void follow_operators(Journal& journal, const cupti::Annotation& annotation);

  /// Python and PyTorch may be loaded at any time. It costs little if no library has been.
  void look_for_runtimes();
  /// Null if there is none whose stacks can be read, or if no stacks are wanted.
  const python::Interpreter* python() const { return python_.load(std::memory_order_acquire); }

  // Round each call that is logged, after `take`.
  static void entered(Journal& journal, int64_t now_ns, bool launches);
  void left(Journal& journal, int64_t now_ns);

  CallingThreads threads;

 private:
  StackNote take_any(Journal& journal, For purpose);
  StackSlot own_python_stack(Journal& journal, const python::Interpreter& interpreter);
  StackSlot borrowed_stack(Journal& journal, const python::Interpreter& interpreter,
                           bool is_backward);
  StackSlot native_stack(Journal& journal);

  const bool is_on_;
  std::atomic<const python::Interpreter*> python_ = nullptr;
  std::atomic<const Autograd*> autograd_ = nullptr;
  /// The id of the last thread to have made a call from Python code, outside a backward pass.
  std::atomic<int64_t> last_python_thread_ = 0;

  Notify notify_;
  Mutex looking_;
  uint64_t libraries_seen_ GUARDED_BY(looking_) = 0;
  bool python_is_unreadable_ GUARDED_BY(looking_) = false;
};

}  // namespace gpuprofile::capture
