// The line tables of the code that the program has loaded onto its GPUs.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "base/mutex.h"
#include "capture/sources/pc_sampling/source_text.h"
#include "cupti/counters/pc_sampler.h"
#include "record/message.h"

namespace gpuprofile::capture {

/// Any thread may use it.
class DeviceCode {
 public:
  /// Of all line tables together, as they are in the cubins.
  static constexpr size_t max_bytes = 256U << 20U;

  DeviceCode(const cupti::Library& library, Notify notify)
      : library_(library), notify_(std::move(notify)) {}

  void add(std::string_view cubin);
  /// One record for each place, which does not name its kernel yet.
  std::vector<PcSamples> places_of(std::span<const cupti::PcSample> samples);

 private:
  /// It is parsed when a sample first needs it. With neither part, `gap` says why.
  struct Cubin {
    std::optional<cubin::DebugSections> sections;
    std::unique_ptr<cubin::LineTable> table;
    SourceGap gap = SourceGap::unread;
  };

  const Cubin& parsed(uint64_t checksum) REQUIRES(mutex_);
  const std::string& name_of(std::string_view mangled) REQUIRES(mutex_);
  PcSamples describe(std::span<const cubin::SourcePlace> places, std::string_view function)
      REQUIRES(mutex_);

  const cupti::Library& library_;
  Notify notify_;
  Mutex mutex_;
  std::map<uint64_t, Cubin> cubins_ GUARDED_BY(mutex_);
  size_t kept_bytes_ GUARDED_BY(mutex_) = 0;
  std::map<std::string, std::string, std::less<>> names_ GUARDED_BY(mutex_);
  SourceText text_ GUARDED_BY(mutex_);
};

}  // namespace gpuprofile::capture
