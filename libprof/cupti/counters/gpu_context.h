// What counting asks the driver about one context.
#pragma once

#include <cstdint>

#include "cupti/events.h"
#include "cupti/library.h"

struct CUevent_st;

namespace gpuprofile::cupti {

/// Whether `cuStreamEndCapture` left the stream out of capture, given what it returned.
bool capture_has_ended(int result);

/// For one thread at a time, and never during a stream capture. Throws Failure.
class GpuContext {
 public:
  /// Makes the context the calling thread's own while it lives.
  class Current {
   public:
    explicit Current(const GpuContext& context);
    ~Current();
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
  };

  GpuContext(const Library& library, Context context);
  ~GpuContext();
  GpuContext(const GpuContext&) = delete;
  GpuContext& operator=(const GpuContext&) = delete;

  int device() const { return device_; }

  /// Marks all the work that the context has been given so far, on every stream. Does not wait.
  void mark();
  bool reached_mark() const;

  /// Kinds of memory on which a kernel could spin until another processor writes.
  struct Outside {
    bool pinned = false;
    bool managed = false;
  };
  /// Whether an argument points into one of those, or into another GPU's memory.
  bool reaches(const LaunchRequest& request, Outside outside) const;

  /// What tracing would record of the launch, except its name, its ids and its times.
  Activity describe(const LaunchRequest& request) const;

 private:
  bool lies_in(uint64_t address, Outside outside) const;

  void* library_;
  Context context_;
  int device_ = 0;
  CUevent_st* mark_ = nullptr;
};

}  // namespace gpuprofile::cupti
