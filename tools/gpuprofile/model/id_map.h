// A map for the lookups that each launch makes: std::unordered_map divides for each, and follows
// pointers.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace gpuprofile::tool {

/// Its entries are in the order in which they were made, and move when another is.
template <class Id, class T>
class IdMap {
 public:
  /// Made if it is not there.
  T& operator[](Id id) {
    if (2 * entries_.size() >= slots_.size()) grow();
    uint32_t& slot = slots_[slot_of(id)];
    if (slot == 0) slot = append(id);
    return entries_[slot - 1].second;
  }

  /// Null if it is not there.
  const T* find(Id id) const {
    const uint32_t slot = slots_.empty() ? 0 : slots_[slot_of(id)];
    return slot == 0 ? nullptr : &entries_[slot - 1].second;
  }

  void clear() {
    for (auto& slot : slots_) slot = 0;
    entries_.clear();
  }

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  size_t size() const { return entries_.size(); }

 private:
  /// Open addressing: the first from the id's own place on that is free or has the id.
  size_t slot_of(Id id) const {
    const size_t mask = slots_.size() - 1;
    size_t at = (static_cast<uint64_t>(id) * 0x9E37'79B9'7F4A'7C15) >> std::countl_zero(mask);
    while (slots_[at] != 0 && entries_[slots_[at] - 1].first != id) at = (at + 1) & mask;
    return at;
  }

  uint32_t append(Id id) {
    entries_.emplace_back(id, T{});
    return static_cast<uint32_t>(entries_.size());
  }

  void grow() {
    slots_.assign(slots_.empty() ? 16 : 4 * slots_.size(), 0);
    for (uint32_t count = 0; const auto& entry : entries_) slots_[slot_of(entry.first)] = ++count;
  }

  std::vector<std::pair<Id, T>> entries_;
  /// One more than an entry's index, or 0. Their number is a power of two.
  std::vector<uint32_t> slots_;
};

}  // namespace gpuprofile::tool
