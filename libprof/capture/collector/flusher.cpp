#include "capture/collector/flusher.h"

#include <algorithm>
#include <thread>

#include "capture/messages.h"

namespace gpuprofile::capture {

using namespace std::chrono_literals;

void Flusher::flush(int64_t now_ns) {
  session_.tracer->flush();
  const bool settled = session_.tracer->withheld_bytes() == 0;
  cupti::Withheld withheld = session_.tracer->read_withheld(longest_withheld);
  if (!withheld.finished.empty()) session_.mailbox.post(std::move(withheld.finished), 0);
  pipeline_.drain();
  pipeline_.stalls.observe(withheld.blockages, now_ns);
  pipeline_.joiner.sweep(now_ns, settled ? now_ns : 0);
  if (settled && Duration(now_ns - pipeline_.joiner.first_launch_ns()) > 2s) expect_records();
  relieve_stall(now_ns);
}

void Flusher::relieve_stall(int64_t now_ns) {
  // More than this behind a long kernel is forced out.
  constexpr size_t max_withheld_bytes = 128U << 20U;
  StallWatch& stalls = pipeline_.stalls;
  if (!stalls.holds_too_long(now_ns) && session_.tracer->withheld_bytes() < max_withheld_bytes)
    return;
  const StallWatch::Stall* stall = stalls.oldest();
  const std::string name(stall != nullptr ? pipeline_.lines.name_of(stall->launch.activity)
                                          : "a kernel");
  const Duration waited(stall != nullptr ? now_ns - stall->since_ns : 0);
  std::vector<Launch> untimed = force_flush();
  if (untimed.empty()) return;
  session_.mailbox.post(
      messages::forced_out({name, std::to_string(waited / 1s), std::to_string(untimed.size())}));
  stalls.give_up(std::move(untimed), UnfinishedReason::none);
}

std::vector<Launch> Flusher::force_flush() {
  // What CUPTI has delivered of its own accord has ended, even if it came without times.
  pipeline_.drain();
  session_.tracer->force_flush();
  return pipeline_.drain_forced();
}

void Flusher::wind_down() {
  if (!session_.window.is_winding_down()) return;
  const int64_t now_ns = monotonic_ns();
  if (!std::ranges::all_of(sources_.all, [](const auto& source) { return source->pause(1ms); }))
    return;
  // Only a graph's times can be spoilt by stopping early.
  const bool graphs = pipeline_.joiner.graph_launches() > 0;
  if (graphs) session_.tracer->flush();
  const int64_t delivered_ns =
      std::min(now_ns, graphs ? session_.tracer->withheld_since_ns() : now_ns);
  if (session_.window.may_wind_down(delivered_ns))
    between_launches([&] { session_.window.wind_down(delivered_ns); });
}

bool Flusher::between_launches(const std::function<void()>& work) {
  return !pipeline_.joiner.is_launching() && session_.gate.run_between_launches(work);
}

void Flusher::wait_for_gpu(bool exiting) {
  const int64_t began_ns = monotonic_ns();
  const int64_t deadline_ns = began_ns + session_.gpu_wait().count();
  // Work inside conditional nodes has no record until it has run, so no buffer waits for it.
  std::vector<cupti::Event> marks;
  if (exiting && pipeline_.joiner.may_have_conditional_work()) {
    for (const auto& [context, device] : session_.contexts.devices())
      marks.push_back(session_.driver->mark_end_of_work(context));
  }
  for (Duration pause = 100us; session_.fault.code == 0; pause = std::min(pause * 2, tick)) {
    std::erase_if(marks, [this](const auto& mark) { return !session_.driver->is_pending(mark); });
    session_.tracer->flush();
    // Other threads may be launching still, and their new work is not waited for.
    const bool done = marks.empty() && session_.tracer->withheld_since_ns() > began_ns;
    if (done || monotonic_ns() >= deadline_ns) return;
    pipeline_.drain();
    // So that a thread which launches on and on does not keep its buffer unfinished.
    if (pause == tick) wind_down();
    log_.flush();
    std::this_thread::sleep_for(pause);
    if (exiting && pause == tick) session_.look_for_fault();
  }
}

void Flusher::switch_off() {
  const auto stop = [this] { session_.window.switch_off(); };
  for (int tries_left = 20; !between_launches(stop); pipeline_.drain()) {
    if (--tries_left == 0) return stop();
    std::this_thread::sleep_for(tick);
  }
}

void Flusher::expect_records() {
  if (pipeline_.saw_kernel() || pipeline_.joiner.first_launch_ns() == 0) return;
  if (session_.window.was_tracing_forbidden()) return;
  if (const auto& library = session_.library)
    session_.mailbox.post(messages::no_records({library->release.text(), library->path}));
}

}  // namespace gpuprofile::capture
