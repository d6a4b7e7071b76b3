#include "record/histogram.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace gpuprofile {
namespace {

constexpr int significant_bits = 7;
constexpr int64_t buckets_per_doubling = 1 << (significant_bits - 1);

int dropped_bits(uint64_t bits) {
  return std::max(static_cast<int>(std::bit_width(bits)) - significant_bits, 0);
}

int64_t middle_of_bucket(int64_t value) {
  const auto bits = static_cast<uint64_t>(std::max<int64_t>(value, 0));
  const uint64_t width = uint64_t{1} << dropped_bits(bits);
  return static_cast<int64_t>(bits - (bits & (width - 1)) + (width / 2));
}

}  // namespace

int64_t Histogram::number_of_bucket(int64_t value) {
  value = std::max<int64_t>(value, 0);
  const int dropped = dropped_bits(value);
  return (dropped * buckets_per_doubling) + (value >> dropped);
}

__int128_t Histogram::start_of_bucket(int64_t number) {
  const int64_t dropped = std::max<int64_t>((number / buckets_per_doubling) - 1, 0);
  return __int128_t{number - (dropped * buckets_per_doubling)} << dropped;
}

void Histogram::add(int64_t value, int64_t count) {
  if (count < 1) return;
  const int64_t middle = middle_of_bucket(value);
  auto bucket = std::ranges::lower_bound(buckets_, middle, {}, &Bucket::value);
  if (bucket == buckets_.end() || bucket->value != middle) {
    bucket = buckets_.insert(bucket, {.value = middle});
  }
  bucket->count += std::min(count, std::numeric_limits<int64_t>::max() - bucket->count);
}

void Histogram::merge(const Histogram& other) {
  for (const auto [value, count] : other.buckets_) add(value, count);
}

std::optional<int64_t> Histogram::percentile(int percent) const {
  __int128_t all = 0;
  for (const Bucket& bucket : buckets_) all += bucket.count;
  __int128_t seen = 0;
  for (const Bucket& bucket : buckets_) {
    seen += bucket.count;
    if (seen * 100 >= all * percent) return bucket.value;
  }
  return std::nullopt;
}

}  // namespace gpuprofile
