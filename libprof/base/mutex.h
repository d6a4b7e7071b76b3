// A mutex whose use clang checks, with -Wthread-safety. docs/architecture.md gives the order in
// which the library's are taken.
#pragma once

#include <mutex>

#ifdef __clang__
#define THREAD_SAFETY(attribute) __attribute__((attribute))
#else
#define THREAD_SAFETY(attribute)
#endif

/// On a member: it is used only with that mutex held.
#define GUARDED_BY(mutex) THREAD_SAFETY(guarded_by(mutex))
/// On a function: its caller holds that mutex.
#define REQUIRES(mutex) THREAD_SAFETY(requires_capability(mutex))
/// On a function that hands a mutex from one call to another, which clang cannot follow.
#define UNCHECKED_LOCKING THREAD_SAFETY(no_thread_safety_analysis)

namespace gpuprofile {

class THREAD_SAFETY(capability("mutex")) Mutex : public std::mutex {
 public:
  bool try_lock() THREAD_SAFETY(try_acquire_capability(true)) { return std::mutex::try_lock(); }
};

/// A std::unique_lock, so a condition variable takes it.
class THREAD_SAFETY(scoped_lockable) Lock : public std::unique_lock<std::mutex> {
 public:
  explicit Lock(Mutex& held) THREAD_SAFETY(acquire_capability(held)) : unique_lock(held) {}
  Lock(Mutex& held, std::adopt_lock_t adopt) REQUIRES(held) : unique_lock(held, adopt) {}
  ~Lock() THREAD_SAFETY(release_capability()) = default;

  void lock() THREAD_SAFETY(acquire_capability()) { unique_lock::lock(); }
  void unlock() THREAD_SAFETY(release_capability()) { unique_lock::unlock(); }
};

}  // namespace gpuprofile
