#include "capture/collector/pipeline.h"

#include "capture/messages.h"
#include "capture/sources/counters/counting.h"
#include "cupti/counters/range_profiler.h"

namespace gpuprofile::capture {

using namespace std::chrono_literals;
using Kind = cupti::Activity::Kind;

Pipeline::Pipeline(SessionState& session, const Sources& sources, Log& log,
                   RangeTracker open_ranges)
    : lines(log, session.kernels, session.epoch.monotonic_ns, session.notifier()),
      recorder(session.settings, log, lines, session.notifier()),
      ranges(std::move(open_ranges)),
      joiner(ranges, lines.collectives.calls, joiner_output()),
      stalls(joiner, recorder, lines),
      session_(session),
      sources_(sources),
      log_(log),
      calls_(session.settings.trace, log, lines, recorder, session.driver.get(),
             session.notifier()),
      thread_dump_(session.stacks, lines.stacks, log, session.notifier()) {
  ranges.write_to([this](Record record) {
    if (auto* range = std::get_if<Range>(&record))
      range->start_ns = lines.since_epoch(range->start_ns);
    if (auto* mark = std::get_if<Mark>(&record)) mark->time_ns = lines.since_epoch(mark->time_ns);
    recorder.check_room();
    if (recorder.is_detailed()) log_.write(record);
  });
  if (session.sampler != nullptr) estimator.emplace(session, log, lines, recorder, ranges, stacks);
  // At once, so that a source that is slow to start does so while CUDA starts too.
  poll_sources();
}

void Pipeline::poll_sources() {
  if (!session_.has_started()) return;
  for (const auto& source : sources_.all) source->poll(source_output());
}

Joiner::Output Pipeline::joiner_output() {
  return {
      .launch = [this](Launch&& launch) { route(std::move(launch)); },
      .call =
          [this](const Origin& call, int result, const CallLeft::Details* details) {
            if (result == 0) stalls.saw_wait(call);
            calls_.add(call, result, details, joiner.graph_launches() + joiner.other_launches());
          },
      .polls = [this](const Origin& run, int64_t count) { calls_.add_polls(run, count); },
      .window = [this](const Origin& moment, bool opens) { calls_.add_window(moment, opens); },
      .unrecorded = [this](const Origin& call) { count_unrecorded(call); },
      .missing = [this](const Request& request) { count_missing(request); },
      .stack = [this](const StackTaken& taken,
                      auto addresses) { return write_stack(taken, addresses); },
      .stack_of = [this](int64_t thread, const HostEvent& event,
                         bool launches) { return stacks.of(thread, event, launches); },
      .fact = [this](const cupti::Fact& fact, const Origin& when) { observed(fact, when); },
  };
}

SharedStack Pipeline::write_stack(const StackTaken& taken, std::span<const uintptr_t> addresses) {
  // Past the size limit, or in a summary, each kernel still gets its first.
  if (!recorder.is_detailed() && !taken.first) return nullptr;
  SharedStack stack = StackWriter::stack_of(lines.stacks.frames_of(addresses));
  if (!stack) return nullptr;
  log_.write(LaunchStack{std::string(lines.symbol_of(*taken.kernel)),
                         estimator ? OptionalInt() : lines.id_of(taken.correlation),
                         lines.stacks.write_vital(stack)});
  return stack;
}

void Pipeline::observed(const cupti::Fact& fact, const Origin& when) {
  if (const auto* green = std::get_if<cupti::GreenContextCreated>(&fact)) lines.limit_sms(*green);
  if (const auto* change = std::get_if<cupti::GraphMemoryChanged>(&fact))
    calls_.add_graph_memory(when, *change);
  if (std::holds_alternative<cupti::LaunchesFromDevice>(fact) &&
      !std::exchange(saw_device_launches_, true)) {
    log_.write(Unseen{lines.since_epoch(when.enter_ns), UnseenReason::device_launch});
    session_.mailbox.post(messages::device_launches());
  }
}

void Pipeline::count_conditional(const cupti::Activity& kernel) {
  const int64_t capacity = session_.tracer->conditional_capacity();
  // The rest is for the launches that have been made by the time that CUPTI stops.
  const int64_t limit = (capacity + 1) * 3 / 8;
  const int64_t count = ++session_.lasting.conditional_kernels[kernel.context];
  // The room is kept for work that is wanted.
  if (count == 1) session_.window.trace_kernels_throughout(false);
  if (count == capacity) joiner.give_up_conditional();
  if (count != limit || std::exchange(exhausted_, true)) return;
  session_.lasting.is_out_of_conditional_room = true;
  session_.window.exhaust();
  log_.write(Unseen{lines.since_epoch(kernel.start_ns), UnseenReason::conditional_limit});
  session_.mailbox.post(messages::conditional_limit({std::to_string(limit)}));
}

/// In a graph that was instantiated before CUPTI was first used, a kernel inside a conditional node
/// gets one record for each launch, however often it runs. Only that record has no graph.
void Pipeline::look_for_older_loop(const Launch& launch) {
  const cupti::Activity& work = launch.activity;
  if (work.kind != Kind::kernel || work.graph != 0 || !launch.origin ||
      launch.origin->function->kind != cupti::CallKind::graph_launch ||
      cupti::is_profilers_kernel(work.name) || std::exchange(saw_older_loop_, true))
    return;
  log_.write(Unseen{lines.since_epoch(launch.origin->enter_ns), UnseenReason::device_launch});
  session_.mailbox.post(messages::older_loop({lines.name_of(work)}));
}

void Pipeline::count_unrecorded(const Origin& call) {
  const bool copies = call.function->copies_or_sets();
  // Otherwise a window closed just as the call was made.
  if (exhausted_ && (!copies || session_.settings.trace.copies)) count_missing(call);
}

void Pipeline::count_missing(const Request& request) {
  if (request.kernel != nullptr && !request.kernel->traced) return;
  // With no records at all, or with dropped ones, the cause has been named already.
  if (++missing_ > dropped_ && saw_kernel_ && !exhausted_ &&
      !session_.window.was_tracing_forbidden())
    session_.mailbox.post(messages::records_missing());
}

int64_t Pipeline::lost() const {
  if (session_.sampler != nullptr) return session_.sampler->unreadable_launches();
  return std::max(dropped_, missing_) +
         (sources_.counting != nullptr ? sources_.counting->lost_nodes() : 0);
}

void Pipeline::drain() {
  // In this order, so that each activity's call has been seen.
  Mailbox::Mail mail = session_.mailbox.take();
  list_devices();
  for (const Record& record : mail.records) write_posted(record);
  session_.journals.drain(
      [&](int64_t thread, const HostEvent& event) {
        if (stacks.add(thread, event)) return;
        if (!estimator || !estimator->add(thread, event)) joiner.add(thread, event);
      },
      [&](int64_t thread) {
        ranges.end_thread(thread, session_.window.phase());
        stacks.end_thread(thread);
      });
  if (estimator) estimator->tick(monotonic_ns());
  lines.collectives.tick(monotonic_ns());
  joiner.release(monotonic_ns() - Duration(400ms).count());
  for (auto& batch : mail.batches) {
    for (cupti::Activity& activity : batch) {
      if (sources_.counting != nullptr && !sources_.counting->identify(activity)) continue;
      joiner.add(activity);
      if (activity.is_conditional()) count_conditional(activity);
    }
  }
  if (sources_.counting != nullptr) {
    sources_.counting->release(
        /*at_once=*/untimed_.has_value() && session_.fault.code != 0,
        [&](const Launch& launch, const Counts& counts) { record(launch, counts); });
  }
  poll_sources();
  if (std::exchange(unfinished_dumped_, lines.unfinished()) != lines.unfinished())
    thread_dump_.write(lines.since_epoch(monotonic_ns()));

  dropped_ += mail.lost;
  if (mail.lost > 0) session_.mailbox.post(messages::records_lost());
  if (session_.journals.overflowed() || joiner.overflowed())
    session_.mailbox.post(messages::host_events_lost());
  if (ranges.overflowed())
    session_.mailbox.post(messages::too_many_ranges({std::to_string(RangeTracker::max_open)}));
}

std::vector<Launch> Pipeline::drain_forced() {
  untimed_.emplace();
  drain();
  std::vector<Launch> untimed = *std::exchange(untimed_, std::nullopt);
  joiner.release_conditional();
  return untimed;
}

void Pipeline::settle(int64_t settled_ns) {
  recorder.tick(settled_ns);
  source_lines_.tick(monotonic_ns());
  for (const auto& source : sources_.all) source->settle(source_output(), settled_ns);
}

void Pipeline::close() {
  drain();
  joiner.release(INT64_MAX);
  joiner.release_conditional();
  ranges.end_process(session_.window.phase());
  for (const auto& source : sources_.all) source->settle(source_output(), INT64_MAX);
  recorder.close();
  source_lines_.write();
  calls_.close();
  if (estimator && lost() > 0)
    session_.mailbox.post(messages::unreadable_launches({std::to_string(lost())}));
  if (cuda_error_ != 0)
    session_.mailbox.post(messages::cuda_failed({session_.driver->error_name(cuda_error_)}));
  drain();
}

void Pipeline::list_devices() {
  if (!session_.driver || devices_listed_) return;
  std::vector<cupti::Gpu> gpus;
  cuda_error_ = session_.driver->list_gpus(gpus).code;
  devices_listed_ = cuda_error_ == 0;
  for (const cupti::Gpu& gpu : gpus) {
    lines.write(gpu);
    devices_.push_back(gpu.description);
  }
}

void Pipeline::write_posted(const Record& record) {
  log_.write(record);
  if (const auto* note = std::get_if<Note>(&record); note != nullptr && note->level != Level::info)
    say(note->text);
  const auto* context = std::get_if<Context>(&record);
  if (context == nullptr) return;
  for (const Device& device : devices_) {
    if (device.device != context->device) continue;
    for (const auto& source : sources_.all) source->context_created(device);
  }
}

void Pipeline::route(Launch&& launch) {
  const Kind kind = launch.activity.kind;
  saw_kernel_ |= kind == Kind::kernel || kind == Kind::graph;
  if (launch.origin && !launch.origin->recorded) return;
  if (session_.loading.relay != nullptr) look_for_older_loop(launch);
  if (kind == Kind::copy) calls_.add_copy(launch);
  if (kind == Kind::kernel && launch.origin && launch.origin->counted)
    return sources_.counting->hold(std::move(launch));
  record(launch, {});
}

void Pipeline::record(const Launch& launch, const Counts& counts) {
  if (untimed_ && !launch.activity.timed()) return untimed_->push_back(launch);
  if (counts.disturbed && session_.window.was_tracing_forbidden() && !std::exchange(counted_, true))
    log_.write(Unseen{0, UnseenReason::counted_only});
  const bool has_line = recorder.add(launch, counts);
  if (sources_.counting != nullptr && launch.activity.kind == Kind::kernel) {
    sources_.counting->weigh(lines.known(launch.activity), launch.activity.gpu_ns().value_or(0));
  }
  if (counts.sampled != nullptr) source_lines_.add(launch.activity, *counts.sampled);
  if (!launch.activity.timed()) return;
  stalls.saw_finished(launch, has_line);
  for (const auto& source : sources_.all) source->saw_work(launch.activity);
}

}  // namespace gpuprofile::capture
