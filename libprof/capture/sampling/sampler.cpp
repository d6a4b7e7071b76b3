#include "capture/sampling/sampler.h"

#include <bit>

#include "base/quick_clock.h"
#include "capture/program/call_notes.h"
#include "capture/session_state.h"
#include "cupti/sampling/queries.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;
using cupti::BracketKind;
using cupti::CallKind;

/// What a thread keeps from entering a call to leaving it, and from one call to the next.
struct alignas(64) ThreadCall {
  /// Its launcher is null unless the call is a launch that is to be noted.
  Launched launch;
  int64_t enter_ns = 0;
  uint64_t launches = 0;
  /// Null until the thread's first launch.
  Journal* journal = nullptr;
  Sampler* sampler = nullptr;
  const Wakeup* terminated = nullptr;
  QuickClock clock;

  // If it is in a bracket.
  cupti::Stream stream = nullptr;
  const cupti::TimedGraph* clone = nullptr;
  bool is_watched = false;
  StackNote stack;

  /// It is a copy that returns only once its stream is empty, or one that may.
  bool waits = false;
  bool may_wait = false;
  /// It is a launch that cannot be noted.
  bool is_unreadable = false;
  /// The places of the contexts that it may end. Owned.
  std::vector<const Place*>* ending = nullptr;
  /// What was last polled in vain, and when that began and last happened.
  const void* polled = nullptr;
  int64_t first_poll_ns = 0;
  int64_t last_poll_ns = 0;
};
constinit thread_local ThreadCall current_call;

/// See `Launched::stream`.
const void* name_of(cupti::Stream stream, cupti::Context context) {
  if (cupti::is_legacy(stream)) return context;
  if (!cupti::is_per_thread(stream)) return stream;
  const auto mixed =
      std::bit_cast<uintptr_t>(&current_call) + (std::bit_cast<uintptr_t>(context) << 16U);
  return std::bit_cast<const void*>(mixed | 1U);
}

/// A wait or a poll is for an event, a stream, or with neither for the whole context.
StreamCall awaited_by(const cupti::Call& call, StreamCall::Kind kind) {
  const cupti::LaunchRequest request = call.request();
  const bool for_stream = call.function->read_request != nullptr && request.event == nullptr;
  return {kind, call.context, for_stream ? name_of(request.stream, call.context) : nullptr,
          request.event};
}

}  // namespace

Sampler::Sampler(SessionState& session)
    : session_(session),
      places_(session, errands_),
      launchers_(session.kernels, [this](cupti::Context context) { return places_.of(context); }),
      graphs_(launchers_, errands_, session.settings.trace.graphs != GraphDetail::whole) {}

OptionalInt Sampler::device_of(cupti::Context context) {
  const Place* place = places_.of(context);
  return place != nullptr ? OptionalInt(place->device) : std::nullopt;
}

const KnownKernel* Sampler::kernel_launched() {
  const Launcher* launcher = current_call.launch.launcher;
  return launcher != nullptr && !launcher->is_graph ? launcher->work.front().kernel : nullptr;
}

[[gnu::hot]] bool Sampler::is_captured(cupti::Stream stream) const {
  return captures_.load(std::memory_order_relaxed) > 0 && cupti::is_being_captured(stream);
}

[[gnu::hot, gnu::flatten]] bool Sampler::enter_quickly(const cupti::KernelLaunch& launch) noexcept {
  ThreadCall& mine = current_call;
  if (mine.journal == nullptr || mine.sampler->captures_.load(std::memory_order_relaxed) > 0)
    return false;
  const Launchers::Found found = mine.sampler->launchers_.of_known_kernel(launch);
  // If it is drawn, the long way draws it again with the same number.
  if (found.launcher == nullptr || found.launcher->is_drawn(mine.launches)) return false;
  ++mine.launches;
  mine.journal->begin_launch();
  mine.launch = {found.launcher, found.place, name_of(launch.stream, launch.context),
                 launch.blocks};
  mine.enter_ns = mine.clock.now_ns();
  return true;
}

[[gnu::hot]] bool Sampler::leave_quickly() noexcept {
  ThreadCall& mine = current_call;
  if (mine.terminated->raised()) return false;
  try {
    mine.journal->end_launch(mine.enter_ns, mine.launch);
  } catch (const std::bad_alloc&) {
    mine.journal->overflowed = true;
  }
  mine.launch.launcher = nullptr;
  return true;
}

[[gnu::hot]] void Sampler::enter(const cupti::Call& call) {
  current_call.launch.launcher = nullptr;
  if (call.function->launches()) return enter_launch(call);
  switch (call.kind()) {
    case CallKind::wait:
      if (!session_.is_logging()) return;
      session_.journals.mine().add(monotonic_ns(), awaited_by(call, StreamCall::Kind::wait_begins));
      return;
    case CallKind::capture_begin:
      ++captures_;
      return;
    case CallKind::context_end:
      return begin_ending_contexts(call);
    case CallKind::unload:
      return launchers_.forget_handles();
    case CallKind::alloc:
    case CallKind::stream_create:
      places_.of(call.context);
      return;
    case CallKind::graph_change:
      // Now, since another thread's new graph may get its handle before this call returns.
      if (call.function->name != "cuGraphExecDestroy") return;
      return graphs_.destroyed(cupti::graph_named_by(call));
    default:
      return;
  }
}

[[gnu::hot]] void Sampler::enter_launch(const cupti::Call& call) {
  if (call.kind() == CallKind::graph_launch) return enter_graph(call);
  if (!session_.is_logging()) return;
  if (call.function->transfer != nullptr) return enter_transfer(call);
  const cupti::LaunchRequest request = call.request();
  if (is_captured(request.stream)) return;
  begin_noting(call,
               request.function != nullptr ? launchers_.of_kernel(request, call.context)
                                           : Launchers::Found{},
               request.stream, request.grid[0] * request.grid[1] * request.grid[2]);
}

void Sampler::enter_graph(const cupti::Call& call) {
  const cupti::LaunchRequest request = call.request();
  if (is_captured(request.stream)) return;
  const cupti::InContextOf within(request.stream, call.context);
  const Place* const place = places_.of(within.context());
  if (place == nullptr) return;
  const auto [launcher, is_drawn] = graphs_.launching(request.graph, request.stream, *place);
  if (session_.is_logging()) begin_noting(call, {launcher, place}, request.stream, 0, is_drawn);
}

void Sampler::enter_transfer(const cupti::Call& call) {
  const cupti::Transfer transfer = cupti::transfer_of(call);
  if (transfer.bytes == 0 || is_captured(transfer.stream)) return;
  const cupti::InContextOf within(transfer.stream, call.context);
  begin_noting(call, launchers_.of_transfer(transfer, within.context()), transfer.stream,
               transfer.bytes);
  current_call.waits = transfer.waits;
  current_call.may_wait = transfer.name.ends_with('H');
}

[[gnu::hot]] void Sampler::begin_noting(const cupti::Call& call, const Launchers::Found& found,
                                        cupti::Stream stream, int64_t size,
                                        std::optional<bool> is_drawn) {
  ThreadCall& mine = current_call;
  if (found.launcher == nullptr) {
    mine.is_unreadable = true;
    return;
  }
  if (mine.journal == nullptr) {
    mine.journal = &session_.journals.mine();
    mine.journal->shortcut = &mine.journal;
    mine.sampler = this;
    mine.terminated = &session_.ending.terminated;
  }
  mine.launch = {found.launcher, found.place, name_of(stream, found.place->context), size};
  if (found.is_first) note_first_stack(session_, *kernel_launched());
  mine.enter_ns = mine.clock.now_ns();
  mine.journal->begin_launch();
  if (is_drawn ? *is_drawn : found.launcher->is_drawn(mine.launches++)) open_bracket(call, stream);
}

[[gnu::noinline]] void Sampler::open_bracket(const cupti::Call& call, cupti::Stream stream) {
  ThreadCall& mine = current_call;
  Launcher& launcher = *mine.launch.launcher;
  const Place& place = *mine.launch.place;
  if (!allowance_.spend(cost_ns::bracket) || cupti::is_being_captured(stream)) return;
  const void* first_stream = nullptr;
  launcher.first_stream.compare_exchange_strong(first_stream, mine.launch.stream);
  const bool is_first = first_stream == nullptr;
  // Nobody runs a kernel for ever in the stream that all others wait for, nor queues it twice.
  const Launcher::Ending ending = launcher.ending;
  const bool ends = ending == Launcher::Ending::by_itself || cupti::is_legacy(stream) ||
                    (ending == Launcher::Ending::unknown && first_stream == mine.launch.stream) ||
                    (!launcher.is_graph && kernel_launched() == nullptr);
  // A first launch may wait for the GPU, to make room for its local memory.
  const bool may_block = launcher.involves_host || is_first;
  const BracketKind kind = !ends       ? BracketKind::watched
                           : may_block ? BracketKind::timed
                                       : BracketKind::held;
  if (launcher.is_graph) graphs_.drop_clones_unless(session_.loading.hear_new_libraries());
  const std::shared_ptr clone =
      launcher.is_graph && ends ? graphs_.lend_clone(call.request().graph) : nullptr;
  mine.stack = session_.stacks.take(*mine.journal, StackTaker::For::sampled_launch);
  // Otherwise a clone's nodes would run as fast as the host can send them.
  mine.launch.bracket =
      place.stopwatch.open(stream, clone ? BracketKind::held : kind, is_first, clone);
  launcher.took_bracket();
  if (mine.launch.bracket == nullptr) return;
  mine.is_watched = !ends;
  mine.stream = stream;
  mine.clone = clone.get();
  if (clone) clone->stand_in_for(call);
}

[[gnu::hot]] void Sampler::leave(const cupti::Call& call) {
  if (current_call.launch.launcher != nullptr) return leave_launch(call);
  if (!call.function->launches()) return leave_other(call);
  if (std::exchange(current_call.is_unreadable, false) && call.result == 0) ++unreadable_launches_;
}

[[gnu::hot]] void Sampler::leave_launch(const cupti::Call& call) {
  ThreadCall& mine = current_call;
  Launched launch = mine.launch;
  if (launch.bracket != nullptr) close_bracket();
  // Its bracket still has to be read, to be used again.
  if (call.result != 0) launch.launcher = nullptr;
  if (launch.bracket == nullptr) {
    mine.journal->end_launch(mine.enter_ns, launch);
  } else {
    mine.journal->end_launch(mine.enter_ns, launch, mine.stack);
    if (mine.is_watched) session_.mailbox.wakeup.raise();
  }
  const bool waits = std::exchange(mine.waits, false);
  if (!(std::exchange(mine.may_wait, false) || waits) || call.result != 0) return;

  // A copy to pageable memory waits even when it is asked not to, and a call that only queues one
  // returns sooner than this.
  constexpr Duration brief = 100us;
  const int64_t now_ns = monotonic_ns();
  if (!waits && now_ns - mine.enter_ns < brief.count()) return;
  mine.journal->add(mine.enter_ns,
                    StreamCall{StreamCall::Kind::wait_begins, call.context, launch.stream});
  mine.journal->add(now_ns, StreamCall{.kind = StreamCall::Kind::wait_ends, .pending_ns = now_ns});
}

[[gnu::noinline]] void Sampler::close_bracket() {
  const ThreadCall& mine = current_call;
  const Launched& launch = mine.launch;
  if (mine.clone != nullptr) mine.clone->launched(mine.stream);
  launch.place->stopwatch.close(*launch.bracket);
}

void Sampler::leave_other(const cupti::Call& call) {
  using Kind = StreamCall::Kind;
  const bool succeeded = call.result == 0;
  const auto note = [&](int64_t time_ns, const StreamCall& event) {
    if (!session_.ending.journals_closed.raised()) session_.journals.mine().add(time_ns, event);
  };
  if (call.function->instantiates() || call.kind() == CallKind::graph_change) {
    if (!succeeded || call.function->name == "cuGraphExecDestroy") return;
    graphs_.drop_clones_unless(session_.loading.hear_new_libraries());
    return graphs_.changed(cupti::change_by(call), places_.of(call.context));
  }
  switch (call.kind()) {
    case CallKind::wait: {
      const int64_t now_ns = monotonic_ns();
      return note(now_ns,
                  {.kind = succeeded ? Kind::wait_ends : Kind::wait_fails, .pending_ns = now_ns});
    }
    case CallKind::poll:
      return leave_poll(call);
    case CallKind::event_record:
    case CallKind::stream_join: {
      const cupti::LaunchRequest request = call.request();
      if (!succeeded || is_captured(request.stream)) return;
      return note(monotonic_ns(),
                  {call.kind() == CallKind::event_record ? Kind::records : Kind::joins,
                   call.context, name_of(request.stream, call.context), request.event});
    }
    case CallKind::stream_create: {
      if (!succeeded) return;
      const auto [stream, blocking] = cupti::stream_made_by(call);
      return note(monotonic_ns(),
                  {blocking ? Kind::creates_blocking : Kind::creates, call.context, stream});
    }
    case CallKind::capture_begin:
      if (!succeeded) --captures_;
      return;
    case CallKind::capture_end:
      if (cupti::has_ended_capture(call) && --captures_ < 0) ++captures_;
      return;
    case CallKind::context_end:
      return finish_ending_contexts(call);
    default:
      return;
  }
}

void Sampler::leave_poll(const cupti::Call& call) {
  ThreadCall& mine = current_call;
  if (!session_.is_logging() || (call.result != 0 && !call.not_ready())) return;
  const StreamCall begins = awaited_by(call, StreamCall::Kind::wait_begins);
  const void* const polled = begins.event != nullptr ? begins.event : begins.stream;
  const int64_t now_ns = monotonic_ns();
  // After a longer pause, the handle may stand for later work.
  constexpr Duration longest_pause = 20ms;
  if (mine.polled != polled || now_ns - mine.last_poll_ns > longest_pause.count())
    mine.first_poll_ns = mine.last_poll_ns = now_ns;
  mine.polled = call.not_ready() ? polled : nullptr;
  if (call.not_ready()) {
    mine.last_poll_ns = now_ns;
    if (now_ns - last_failed_poll_ns_ > Duration(10ms).count()) last_failed_poll_ns_ = now_ns;
    return;
  }
  Journal& journal = session_.journals.mine();
  journal.add(mine.first_poll_ns, begins);
  journal.add(now_ns,
              StreamCall{.kind = StreamCall::Kind::wait_ends, .pending_ns = mine.last_poll_ns});
}

void Sampler::begin_ending_contexts(const cupti::Call& call) {
  auto ending = std::make_unique<std::vector<const Place*>>();
  for (const Place* place : places_.all()) {
    if (!cupti::may_end(call, place->context, place->device)) continue;
    place->stopwatch.pause();
    if (cupti::only_releases(call)) {
      ending->push_back(place);
    } else {
      end_place(*place, /*is_gone=*/false);
    }
  }
  errands_.pause();
  current_call.ending = ending.release();
}

void Sampler::finish_ending_contexts(const cupti::Call& call) {
  const std::unique_ptr<std::vector<const Place*>> ending(
      std::exchange(current_call.ending, nullptr));
  if (!ending) return;
  for (const Place* place : *ending) {
    if (cupti::has_ended_context(call)) end_place(*place, /*is_gone=*/true);
    place->stopwatch.resume();
  }
  errands_.resume();
}

void Sampler::end_place(const Place& place, bool is_gone) {
  forget(place, is_gone);
  if (session_.ending.journals_closed.raised()) return;
  session_.journals.mine().add(monotonic_ns(),
                               StreamCall{StreamCall::Kind::ends_context, place.context});
}

void Sampler::forget(const Place& place, bool is_gone) {
  if (is_gone) place.has_ended = true;
  place.stopwatch.stop();
  places_.remove(place);
  launchers_.forget_handles();
  graphs_.forget(place);
  errands_.post(place, [&place] {
    if (!place.has_ended) place.stopwatch.destroy_spare_events();
  });
  errands_.wait();
  place.has_ended = true;
}

void Sampler::forget_all(bool may_be_gone) {
  for (const Place* place : places_.all()) {
    if (!may_be_gone) place->stopwatch.pause();
    forget(*place, may_be_gone);
  }
  captures_ = 0;
}

void Sampler::allow(int64_t ns) {
  allowance_.refill(ns);
  graphs_.allowance.refill(ns);
}

}  // namespace gpuprofile::capture
