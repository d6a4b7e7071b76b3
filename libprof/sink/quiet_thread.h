// Threads and stretches of code that the program's signals never reach.
#pragma once

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <memory>
#include <thread>
#include <utility>

namespace gpuprofile {

/// Blocks every signal in this thread while it lives, and so in each thread that starts meanwhile.
/// Otherwise a thread of ours could take a signal that the program waits for, or raise SIGPIPE or
/// SIGXFSZ and so kill it.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t before_{};
};

/// A deleter that takes one off a count.
struct CountDown {
  void operator()(std::atomic<int>* count) const { --*count; }
};

/// How many of the threads that `start_quiet_thread` made have not ended.
constinit inline std::atomic<int> quiet_threads = 0;

/// Detached, because nothing may wait for it without a deadline. `body` must not throw.
template <class Body>
void start_quiet_thread(const char* name, Body body) {
  const SignalsBlocked blocked;
  ++quiet_threads;
  std::unique_ptr<std::atomic<int>, CountDown> counted(&quiet_threads);
  std::thread thread([counted = std::move(counted), body = std::move(body)]() mutable { body(); });
  // Named from here, as it may not run for a while, and `gpuprofile start` looks for the name.
  pthread_setname_np(thread.native_handle(), name);
  thread.detach();
}

}  // namespace gpuprofile
