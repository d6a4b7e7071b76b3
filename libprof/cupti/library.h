// Finding and opening libcupti.
#pragma once

#include <string>
#include <vector>

#include "record/records.h"

namespace gpuprofile::cupti {

/// A CUDA release, as the driver numbers it: 13020 is 13.2.
struct Release {
  int number = 0;

  int major_part() const { return number / 1000; }
  std::string text() const;
  auto operator<=>(const Release&) const = default;
};

/// The first whose CUPTI has the functions that counters need.
inline constexpr Release oldest_with_counters{12060};

/// An open libcupti. It is never closed, because its threads and exit handlers would outlive it.
struct Library {
  void* handle = nullptr;
  std::string path;
  /// Unknown (0) when there is no driver, since some releases then crash when asked.
  Release release;
  Release driver;

  /// The note that this CUPTI does not work with this driver.
  Note mismatch() const;
};

/// Names for dlopen, best first: a copy that is already in the process, the program's own, then
/// those that suit `driver` (any, if that is 0), from the newest on.
std::vector<std::string> library_candidates(Release driver);

/// Opens `chosen` if it is not empty, and otherwise the best candidate. Throws Failure.
Library open_library(const std::string& chosen, Release driver);

}  // namespace gpuprofile::cupti
