// How a quantity such as a kernel's time is spread, in little memory.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace gpuprofile {

/// Each power of two is split into 64 equal buckets, so the middle of a bucket is within 0.8% of
/// every value in it. Values below 128 are exact, and negative ones count as 0.
class Histogram {
 public:
  struct Bucket {
    /// The middle of the bucket.
    int64_t value = 0;
    int64_t count = 0;
    bool operator==(const Bucket&) const = default;
  };

  /// Counts from 0, with no number left out.
  static int64_t number_of_bucket(int64_t value);
  /// The least value in the bucket of that number. It may be past the last bucket.
  static __int128_t start_of_bucket(int64_t number);

  /// A count below 1 adds nothing, and a bucket's count stops at the largest int64_t.
  void add(int64_t value, int64_t count = 1);
  void merge(const Histogram& other);

  /// The smallest value that `percent` of all values do not exceed. Empty if there are none.
  std::optional<int64_t> percentile(int percent) const;

  /// The buckets in use, ascending. Adding each to an empty histogram gives this one again.
  std::span<const Bucket> buckets() const { return buckets_; }

  bool operator==(const Histogram&) const = default;

 private:
  std::vector<Bucket> buckets_;
};

}  // namespace gpuprofile
