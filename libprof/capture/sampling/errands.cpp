#include "capture/sampling/errands.h"

#include "cupti/own_calls.h"
#include "cupti/sampling/queries.h"
#include "sink/quiet_thread.h"

namespace gpuprofile::capture {
namespace {

using Clock = std::chrono::steady_clock;

/// An errand that takes longer is being held up. The clone of a graph of 400 nodes takes 6 ms.
constexpr std::chrono::milliseconds longest_errand{250};

void run_in(const Place& place, const std::function<void()>& errand) {
  if (place.has_ended) return errand();
  const cupti::CapturesSpared spared;
  const cupti::InContextOf within(place.context);
  errand();
}

}  // namespace

Errands::Errands() {
  start_quiet_thread("gpuprofile-aid", [this] { serve(); });
}

void Errands::post(const Place& place, std::function<void()> errand) {
  const Lock lock(mutex_);
  if (waiting_.empty() && !is_running_) progressed_ = Clock::now();
  waiting_.push_back({&place, std::move(errand)});
  changed_.notify_all();
}

void Errands::wait() {
  Lock lock(mutex_);
  const Clock::time_point deadline = progressed_ + longest_errand;
  while (pauses_ == 0 && (is_running_ || !waiting_.empty()) && Clock::now() < deadline)
    changed_.wait_until(lock, deadline);
}

void Errands::pause() {
  Lock lock(mutex_);
  ++pauses_;
  const Clock::time_point deadline = Clock::now() + 4 * longest_errand;
  while (is_running_ && Clock::now() < deadline) changed_.wait_until(lock, deadline);
}

void Errands::resume() {
  const Lock lock(mutex_);
  --pauses_;
  changed_.notify_all();
}

void Errands::serve() {
  const cupti::OwnCalls own;
  Lock lock(mutex_);
  while (true) {
    while (waiting_.empty() || pauses_ > 0) changed_.wait(lock);
    Errand errand = std::move(waiting_.front());
    waiting_.pop_front();
    is_running_ = true;
    progressed_ = Clock::now();
    lock.unlock();
    try {
      run_in(*errand.place, errand.run);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): no errand is essential.
    }
    // Letting go of what it holds may post another.
    errand.run = nullptr;
    lock.lock();
    is_running_ = false;
    changed_.notify_all();
  }
}

}  // namespace gpuprofile::capture
