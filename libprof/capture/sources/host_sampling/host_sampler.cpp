#include "capture/sources/host_sampling/host_sampler.h"

#include "base/text.h"
#include "capture/messages.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {
namespace {

using namespace std::chrono_literals;

constexpr Duration shortest_period = 1ms;
/// The GPU may be busy meanwhile, so a gap may begin at any time.
constexpr Duration longest_period = 10ms;
/// A program that launches as fast as it can pauses for less than this.
constexpr Duration shortest_pause = 100us;

bool waits_for_a_thread(const std::pair<const int64_t, std::string>& stack) {
  return python::innermost_file(stack.second).ends_with("/threading.py");
}

}  // namespace

HostSampler::HostSampler(SessionState& session, const python::Interpreter& interpreter)
    : session_(session), others_(interpreter) {
  start_quiet_thread("gpuprofile-host", [this] { run(); });
}

void HostSampler::run() {
  try {
    while (!session_.ending.requested && others_.refusal() == 0) {
      const int64_t now_ns = monotonic_ns();
      const Duration period = look(now_ns);
      last_look_ns_ = now_ns;
      // To wake this thread costs the program a system call, so that is kept for long sleeps.
      if (period > shortest_period) {
        session_.stacks.threads.doze(period);
      } else {
        std::this_thread::sleep_for(period);
      }
    }
    if (others_.refusal() != 0)
      session_.mailbox.post(messages::no_thread_stacks({error_text(others_.refusal())}));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): gaps then have no samples.
  }
}

Duration HostSampler::look(int64_t now_ns) {
  if (!session_.is_logging()) {
    closed_ns_ = now_ns;
    return longest_period;
  }
  const Threads threads = session_.stacks.threads.all();
  int64_t left_ns = closed_ns_;
  int64_t entered_ns = 0;
  for (const auto& thread : threads) {
    left_ns = std::max<int64_t>(left_ns, thread->left_ns);
    entered_ns = std::max<int64_t>(entered_ns, thread->entered_ns);
  }
  const Duration quiet(now_ns - std::max(left_ns, entered_ns));
  // The call's own line tells of that time, and its return wakes us.
  if (entered_ns != 0) return quiet > 10ms ? 100ms : shortest_period;
  if (quiet >= shortest_pause) sample(threads, std::max(left_ns, last_look_ns_), now_ns);
  return std::clamp(quiet / 32, shortest_period, longest_period);
}

void HostSampler::sample(const Threads& threads, int64_t start_ns, int64_t now_ns) {
  constexpr size_t max_threads = 8;
  constexpr size_t max_samples = 1U << 13U;
  std::vector<std::pair<int64_t, python::Thread>> launchers;
  for (const auto& thread : threads) {
    if (const int64_t ns = thread->launched_ns; ns != 0)
      launchers.emplace_back(ns, thread->in_python());
  }
  std::ranges::sort(launchers, std::greater(), [](const auto& launcher) { return launcher.first; });
  launchers.resize(std::min(launchers.size(), max_threads));

  std::map<int64_t, std::string> stacks;
  for (const auto& [launched_ns, thread] : launchers) {
    if (std::string frames = others_.stack_of(thread); !frames.empty())
      stacks[thread.id.value_or(0)] = std::move(frames);
  }
  // A helper that waits its turn, as a prefetcher does, is not why the GPU is idle.
  if (!std::ranges::all_of(stacks, waits_for_a_thread))
    std::erase_if(stacks, [](const auto& each) {
      return each.first != getpid() && waits_for_a_thread(each);
    });

  const std::map before = std::exchange(last_frames_, {});
  for (auto& [id, frames] : stacks) {
    const auto last = before.find(id);
    last_frames_[id] = last != before.end() && *last->second == frames
                           ? last->second
                           : std::make_shared<const std::string>(std::move(frames));
    const Lock lock(mutex_);
    // They pile up only behind a kernel that has yet to end, when the GPU is not idle.
    if (samples_.size() == max_samples) samples_.pop_front();
    samples_.push_back({start_ns, now_ns, id, last_frames_[id]});
  }
}

std::vector<HostSampler::Sample> HostSampler::take(int64_t until_ns) {
  std::vector<Sample> taken;
  const Lock lock(mutex_);
  for (; !samples_.empty() && samples_.front().end_ns <= until_ns; samples_.pop_front())
    taken.push_back(std::move(samples_.front()));
  return taken;
}

}  // namespace gpuprofile::capture
