#include "capture/stacks/thread_dump.h"

#include "base/text.h"
#include "capture/messages.h"

namespace gpuprofile::capture {

void ThreadDump::write(int64_t time_ns) {
  if (taker_.python() == nullptr) return;
  python::OtherThreads others(*taker_.python());
  const std::vector callers = taker_.threads.all();
  for (python::Thread& thread : others.list()) {
    for (const auto& caller : callers) {
      if (!thread.id && caller->state == thread.state) thread.id = caller->id;
    }
    const std::vector<StackFrame> frames = python::unpack_frames(others.stack_of(thread));
    if (const OptionalInt stack =
            writer_.write_vital(StackWriter::stack_of(writer_.frames_of(frames))))
      log_.write(ThreadStack{time_ns, thread.id, *stack});
  }
  if (others.refusal() != 0) notify_(messages::no_thread_stacks({error_text(others.refusal())}));
}

}  // namespace gpuprofile::capture
