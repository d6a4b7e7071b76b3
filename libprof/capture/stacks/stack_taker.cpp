#include "capture/stacks/stack_taker.h"

#include <dlfcn.h>

#include <ranges>

#include "base/clock.h"
#include "base/text.h"
#include "capture/messages.h"
#include "capture/stacks/loaded_code.h"
#include "capture/stacks/thread_stacks.h"

namespace gpuprofile::capture {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

/// `text` is only asked for if the stack is new.
StackSlot slot_for(Journal& journal, uint64_t hash, bool is_native, const auto& text) {
  SlotTable& slots = journal.stacks->slots;
  if (const StackSlot slot = slots.find(hash); slot != no_stack) [[likely]]
    return slot;
  return slots.add(hash, [&](StackSlot slot) {
    return journal.add(monotonic_ns(), StackDefined{slot, is_native}, text());
  });
}

}  // namespace

[[gnu::noinline]] void StackTaker::look_for_runtimes() {
  if (!is_on_ || autograd_ != nullptr) return;
  // Whoever is looking may be waiting for the loader, which this thread may hold.
  if (!looking_.try_lock()) return;
  const Lock lock(looking_, std::adopt_lock);
  const uint64_t libraries = libraries_loaded();
  if (python_is_unreadable_ || std::exchange(libraries_seen_, libraries) == libraries) return;
  if (python() == nullptr) {
    std::string obstacle;
    python_ = python::Interpreter::find(obstacle);
    python_is_unreadable_ = !obstacle.empty();
    if (python_is_unreadable_) notify_(messages::no_python_stacks({obstacle}));
  }
  if (python() != nullptr) autograd_ = Autograd::find();
  // The program is not to find our failed lookups there.
  dlerror();
}

[[gnu::hot]] StackNote StackTaker::take_any(Journal& journal, For purpose) {
  if (!journal.stacks) journal.stacks = std::make_shared<ThreadStacks>();
  ThreadStacks& mine = *journal.stacks;
  const python::Interpreter* const interpreter = python();
  if (interpreter == nullptr) return {.own = native_stack(journal)};
  if (!mine.calling) mine.calling = threads.add(journal.thread());

  StackNote note{.own = own_python_stack(journal, *interpreter)};
  bool has_forward = false;
  if (const Autograd* autograd = autograd_.load(std::memory_order_acquire)) {
    note.running_node = autograd->running_node().value_or(AutogradNode{});
    if (purpose != For::sampled_launch) note.next_node = autograd->next_node();
    if (purpose == For::launch) mine.next_node = note.next_node;
    has_forward = purpose != For::sampled_launch && note.running_node.thread != 0 &&
                  note.running_node.sequence != Autograd::accumulates;
  }
  mine.is_in_python = note.own != no_stack && note.running_node.thread == 0;
  if (mine.is_in_python) {
    if (last_python_thread_.load(relaxed) != journal.thread())
      last_python_thread_ = journal.thread();
  } else if (!has_forward) {
    note.borrowed = borrowed_stack(journal, *interpreter, note.running_node.thread != 0);
  }
  if (note.is_empty() && purpose == For::other_call) note.own = native_stack(journal);
  return note;
}

void StackTaker::follow_operators(Journal& journal, const cupti::Annotation& annotation) {
  using Kind = cupti::Annotation::Kind;
  const Autograd* const autograd = autograd_.load(std::memory_order_acquire);
  if (autograd == nullptr || annotation.key != cupti::RangeKey()) return;
  if (!journal.stacks) journal.stacks = std::make_shared<ThreadStacks>();
  uint64_t& ranges = journal.stacks->operator_ranges;
  if (annotation.kind == Kind::open)
    ranges = ranges << 1U | uint64_t{annotation.name.starts_with("aten::")};
  if (annotation.kind != Kind::close) return;
  const bool was_operator = (std::exchange(ranges, ranges >> 1U) & 1U) != 0;
  if (!was_operator || autograd->next_node() == journal.stacks->next_node) return;
  const StackNote stack = take(journal, For::launch);
  journal.add(monotonic_ns(), OperatorEnded{}, as_text(stack));
}

[[gnu::hot]] StackSlot StackTaker::own_python_stack(Journal& journal,
                                                    const python::Interpreter& interpreter) {
  const python::Address state = interpreter.this_thread();
  if (state == 0) return no_stack;
  python::OwnMemory memory;
  const python::FrameReader reader(interpreter, memory);
  uint64_t hash = 0;
  reader.walk(state,
              [&](const python::Frame& frame) { hash = python::Frame::mix(hash + frame.hash()); });
  if (hash == 0) return no_stack;
  journal.stacks->calling->state.store(state, relaxed);
  return slot_for(journal, hash, /*is_native=*/false, [&] {
    look_for_runtimes();
    std::string packed;
    reader.walk(state, [&](const python::Frame& frame) { reader.pack(frame, packed); });
    return packed;
  });
}

/// A thread with no Python code of its own, such as PyTorch's for the backward pass, mostly works
/// for a Python thread that waits for it: the one that called `backward`, or the last to call CUDA.
[[gnu::noinline]] StackSlot StackTaker::borrowed_stack(Journal& journal,
                                                       const python::Interpreter& interpreter,
                                                       bool is_backward) {
  // Reading takes about 10 us, and this keeps that to a hundredth of the thread's time.
  constexpr Duration fresh = std::chrono::milliseconds(1);
  ThreadStacks& mine = *journal.stacks;
  constexpr size_t max_lenders = 8;
  ThreadStacks::Borrowed& borrowed = mine.borrowed;
  if (Duration(monotonic_ns() - borrowed.read_ns) > fresh) {
    if (!mine.others) mine.others.emplace(interpreter);
    std::vector lenders = threads.all();
    const int64_t likeliest =
        is_backward && borrowed.thread != 0 ? borrowed.thread : last_python_thread_.load();
    std::ranges::partition(lenders, [&](const auto& thread) { return thread->id == likeliest; });
    borrowed = {};
    for (const auto& thread : lenders | std::views::take(max_lenders)) {
      if (thread->id == journal.thread() || thread->state == 0 ||
          (!is_backward && thread->id != likeliest))
        continue;
      std::string frames = mine.others->stack_of(thread->in_python());
      if (is_backward && !contains(frames, backward_pass_file)) continue;
      borrowed = {.frames = std::move(frames), .thread = thread->id};
      break;
    }
    borrowed.hash = std::hash<std::string>()(borrowed.frames);
    borrowed.read_ns = monotonic_ns();
  }
  if (borrowed.frames.empty()) return no_stack;
  return slot_for(journal, borrowed.hash, /*is_native=*/false,
                  [&] { return std::string_view(borrowed.frames); });
}

StackSlot StackTaker::native_stack(Journal& journal) {
  const NativeStacks::Stack& stack = journal.stacks->native.take();
  return slot_for(journal, stack.hash, /*is_native=*/true, [&] {
    look_for_runtimes();
    return as_text(std::span(stack.addresses));
  });
}

[[gnu::hot]] void StackTaker::entered(Journal& journal, int64_t now_ns, bool launches) {
  CallingThread* const thread = journal.stacks ? journal.stacks->calling.get() : nullptr;
  if (thread == nullptr) return;
  thread->entered_ns.store(now_ns, relaxed);
  if (launches && journal.stacks->is_in_python) thread->launched_ns.store(now_ns, relaxed);
}

[[gnu::hot]] void StackTaker::left(Journal& journal, int64_t now_ns) {
  CallingThread* const thread = journal.stacks ? journal.stacks->calling.get() : nullptr;
  if (thread == nullptr) return;
  thread->left_ns.store(now_ns, relaxed);
  thread->entered_ns.store(0, relaxed);
  threads.saw_return();
}

}  // namespace gpuprofile::capture
