// The metrics that a chip has. Needs no GPU or driver.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cupti/library.h"

namespace gpuprofile::cupti {

class HostObject;

/// Always collected, since tracing cannot time a replayed kernel. It adds no pass.
inline constexpr const char* duration_metric = "gpu__time_duration.sum";

struct MetricDescription {
  std::string unit;
  std::string meaning;
};

/// A metric's name is a base, such as "dram__bytes", and one of its forms, such as ".sum".
/// The first catalogue costs a process about 80 ms and 120 MB. For one thread at a time.
class Catalogue {
 public:
  /// `chip` is in upper case: "GH100". Throws Failure, as the members do.
  Catalogue(const Library& library, const std::string& chip);
  ~Catalogue();

  const std::string& chip() const { return chip_; }
  const std::vector<std::string>& bases() const { return bases_; }
  /// The forms of the base with that index in `bases`.
  std::vector<std::string> forms(size_t base) const;
  MetricDescription describe(const std::string& metric) const;
  /// Whether they can be counted together for one launch.
  bool countable(std::vector<std::string> metrics) const;
  /// Whether they can be counted together with an SM's metrics. PCIe's and NVLink's cannot.
  bool countable_with_others(std::vector<std::string> metrics) const;

 private:
  Library library_;
  std::unique_ptr<HostObject> host_;
  std::string chip_;
  std::vector<std::string> bases_;
  /// CUPTI's type of each base.
  std::vector<int> types_;
};

/// Those that this CUPTI has a catalogue for. Throws Failure.
std::vector<std::string> known_chips(const Library& library);

/// The chip of the first GPU, or empty if there is none. It starts CUDA, so it is for the tool.
std::string local_chip(const Library& library);

}  // namespace gpuprofile::cupti
