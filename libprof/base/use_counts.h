// How often each of any number of things was used, in bounded memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

namespace gpuprofile {

/// When it is full it forgets the less used half, so the most used is never forgotten.
template <class Key>
class UseCounts {
 public:
  explicit UseCounts(size_t capacity) : capacity_(capacity) {}

  /// True if the key is new, or had been forgotten.
  bool add(const Key& key) {
    if (counts_.size() >= capacity_ && !counts_.contains(key)) forget_half();
    return ++counts_[key] == 1;
  }
  const std::map<Key, int64_t>& counts() const { return counts_; }

 private:
  void forget_half() {
    std::vector<std::pair<int64_t, Key>> by_use;
    by_use.reserve(counts_.size());
    for (const auto& [key, count] : counts_) by_use.emplace_back(count, key);
    std::ranges::sort(by_use);
    by_use.resize(by_use.size() / 2);
    for (const auto& [count, key] : by_use) counts_.erase(key);
  }

  size_t capacity_;
  std::map<Key, int64_t> counts_;
};

}  // namespace gpuprofile
