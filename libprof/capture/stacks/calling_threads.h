// The threads of a Python program that call CUDA, as our other threads see them.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "base/mutex.h"
#include "capture/stacks/python/other_threads.h"
#include "capture/wakeup.h"

namespace gpuprofile::capture {

/// Only that thread writes to it. Times are on the monotonic clock.
struct alignas(64) CallingThread {
  int64_t id = 0;
  pthread_t pthread = pthread_self();
  /// Its `PyThreadState`, once it has made a call from Python code.
  std::atomic<python::Address> state = 0;
  /// When its last call returned, and when it entered the one that it is in, or 0.
  std::atomic<int64_t> left_ns = 0;
  std::atomic<int64_t> entered_ns = 0;
  /// When it last launched from Python code.
  std::atomic<int64_t> launched_ns = 0;

  python::Thread in_python() const { return {state, pthread, id}; }
};

/// Any thread may use it.
class CallingThreads {
 public:
  /// The calling thread is listed for as long as the result lives.
  std::shared_ptr<CallingThread> add(int64_t id) {
    auto thread = std::make_shared<CallingThread>(id);
    const Lock lock(mutex_);
    std::erase_if(threads_, [](const auto& known) { return known.expired(); });
    threads_.push_back(thread);
    return thread;
  }

  std::vector<std::shared_ptr<const CallingThread>> all() {
    std::vector<std::shared_ptr<const CallingThread>> living;
    const Lock lock(mutex_);
    for (const auto& known : threads_) {
      if (auto thread = known.lock()) living.push_back(std::move(thread));
    }
    return living;
  }

  /// Sleeps until a call returns, or for `longest`. One thread may use it.
  void doze(Duration longest) {
    call_returned_.lower();
    is_dozing_ = true;
    call_returned_.wait(longest);
    is_dozing_ = false;
  }
  void saw_return() {
    if (is_dozing_.load(std::memory_order_relaxed)) call_returned_.raise();
  }

 private:
  Mutex mutex_;
  std::vector<std::weak_ptr<const CallingThread>> threads_ GUARDED_BY(mutex_);
  alignas(64) std::atomic<bool> is_dozing_ = false;
  Wakeup call_returned_;
};

}  // namespace gpuprofile::capture
