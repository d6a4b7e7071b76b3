// A source of data other than the trace, such as counters or the health of the GPUs.
#pragma once

#include "capture/session_state.h"
#include "capture/stacks/stack_writer.h"
#include "sink/log.h"

namespace gpuprofile::capture {

/// What a source gets while the collector runs it. From its other threads, it posts to the mailbox.
struct SourceOutput {
  Log& log;
  StackWriter& stacks;
  /// The log should take only summaries from now on.
  bool log_is_full = false;
  /// On the monotonic clock.
  int64_t now_ns = 0;
};

/// A source overrides what it needs. It reports its own failures and switches itself off, and its
/// threads must end after `finish`. It is destroyed only if the process outlives the session, once
/// they have all ended.
class Source {
 public:
  virtual ~Source() = default;

  // On the program's threads.

  /// Whether it wants `context_in_use`, which costs each launch a little.
  virtual bool follows_launches() const { return false; }
  /// Before a thread launches, or begins a capture, in another context than it last did.
  virtual void context_in_use(cupti::Context /*context*/) {}
  /// Also on the collector thread, for each context that outlives the session.
  virtual void context_ending(cupti::Context /*context*/) {}

  // On the collector thread.

  virtual void context_created(const Device& /*device*/) {}
  /// Many times a second. It must not block.
  virtual void poll(const SourceOutput& /*out*/) {}
  /// Each piece of work that has ended, and has its times.
  virtual void saw_work(const cupti::Activity& /*work*/) {}
  /// After each flush, and at the end. No work is still to come that started before `settled_ns`.
  virtual void settle(const SourceOutput& /*out*/, int64_t /*settled_ns*/) {}
  /// The window has closed. CUPTI goes on recording until every source has returned true, which it
  /// should do within `patience` if it can.
  virtual bool pause(Duration /*patience*/) { return true; }
  /// CUPTI is about to be lent, or the process to end: begin nothing more that needs it.
  virtual void stop(Duration /*patience*/) {}
  /// Follows `stop`, once the GPU has been waited for.
  virtual void leave_cupti(const SourceOutput& /*out*/) {}
  /// The last call, just before the log closes.
  virtual void finish() {}
};

}  // namespace gpuprofile::capture
