// Our subscription to CUPTI: the driver's calls as they happen, and the GPU's work once it is done.
#pragma once

#include <vector>

#include "base/clock.h"
#include "cupti/entry_point.h"
#include "cupti/events.h"
#include "cupti/library.h"
#include "record/message.h"

namespace gpuprofile::cupti {

/// What CUPTI is to record of the GPU's work.
struct Recording {
  bool kernels = false;
  bool copies = false;
  /// One record for each graph launch, in place of its nodes'.
  bool whole_graphs = false;
  bool migrations = false;
};

class Listener {
 public:
  // On the program's threads. What `enter` returns is given to `leave`.
  virtual uint64_t enter(const Call& call) = 0;
  virtual void leave(const Call& call, uint64_t from_enter) = 0;
  virtual void context_created(Context context, std::optional<gpuprofile::Context> line) = 0;
  virtual void context_ending(Context context) = 0;
  virtual void observed(const Fact& fact) = 0;

  // On any thread.
  /// Also when one of our own calls made the driver load it. The bytes last only for this call.
  virtual void code_loaded(std::string_view cubin) = 0;
  virtual void finished(std::vector<Activity> activities, size_t lost) = 0;
  virtual void notify(Note note) = 0;
  /// For a call that tracing can do without: if it failed, says so and what follows from that.
  bool expect(Status status, std::string_view consequence);

 protected:
  ~Listener() = default;
};

/// What CUPTI is for, which decides the calls that the listener hears.
enum class Purpose : uint8_t {
  tracing,
  /// Tracing, with counters for launches.
  counting,
  /// Launch sampling, which needs no records.
  sampling,
};

/// One for each process, and never destroyed: CUPTI may call back at any time until the end.
/// Any thread may use it, while it holds no lock that the listener takes.
class Tracer {
 public:
  Tracer(const Library& library, Listener& listener);
  ~Tracer() = delete;

  /// While it is not subscribed.
  void set_purpose(Purpose purpose);
  /// Starts the callbacks: with `all_calls`, also for calls that poll, allocate, free or load.
  /// Throws Failure.
  void subscribe(bool all_calls);
  /// Leaves CUPTI as another profiler expects to find it. Recording must be off and flushed.
  void unsubscribe();
  /// For one thread at a time.
  void record(const Recording& wanted);
  bool has_recorded() const;
  /// Tells the listener of a context that was made before we subscribed.
  void announce(Context context);

  /// Delivers every buffer whose work has all ended.
  void flush();
  /// Delivers every buffer. Work that has not ended comes without times, and never again.
  void force_flush();

  /// The device of a context.
  OptionalInt device_of(Context context) const;

  /// How many kernels inside conditional nodes a context can run while they are recorded. More
  /// than that corrupt the program's memory.
  int64_t conditional_capacity() const;

  size_t withheld_bytes() const;
  /// All that was launched before this time has been delivered.
  int64_t withheld_since_ns() const;
  /// After a flush: looks into the buffers that CUPTI has had for at least `age`.
  Withheld read_withheld(Duration age);

  /// In a forked child, where CUPTI's threads and ours do not exist: makes every callback a no-op.
  static void ignore_callbacks();

 private:
  struct State;
  State& state_;
};

}  // namespace gpuprofile::cupti
