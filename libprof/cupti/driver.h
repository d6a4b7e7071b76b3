// What we ask of the CUDA driver.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cupti/entry_point.h"
#include "cupti/events.h"
#include "cupti/library.h"
#include "cupti/occupancy.h"
#include "record/records.h"

namespace gpuprofile::cupti {

struct Gpu {
  Device description;
  SmLimits limits;
};

/// Any thread may use it. It does not start CUDA unasked: that would break a program that forks
/// first.
class Driver {
 public:
  /// Throws Failure if there is no driver.
  Driver();
  ~Driver();

  Release release() const { return release_; }

  /// Makes no context.
  Status start_cuda() const;

  /// Fails until the program has started CUDA.
  Status list_gpus(std::vector<Gpu>& gpus) const;

  /// The code of the fault that has ended a context's work, or 0. It would invalidate a stream
  /// capture, so it is only for a program that is exiting.
  int fault_in(Context context) const;

  /// Marks the end of all that a context has been given so far. Null if the driver cannot. Like
  /// `fault_in`, it is only for a program that is exiting.
  Event mark_end_of_work(Context context) const;
  bool is_pending(const Event& mark) const;

  /// "CUDA_ERROR_INVALID_VALUE"
  std::string error_name(int code) const;

 private:
  struct Api;
  Gpu describe(int ordinal) const;

  std::unique_ptr<Api> api_;
  Release release_;
};

}  // namespace gpuprofile::cupti
