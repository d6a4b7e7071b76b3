// What a block of the timeline says of itself, besides its name and its times.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "model/names.h"
#include "model/origins.h"
#include "record/records.h"

namespace gpuprofile::tool::html {

/// Each kind of block fills in what it has.
struct Detail {
  // Of a kernel.
  std::optional<Extent> grid;
  std::optional<Extent> block;
  OptionalInt regs;
  OptionalInt smem_bytes;
  OptionalInt occupancy_permille;
  OptionalInt graph;
  // Of a copy, an allocation or a collective.
  OptionalInt bytes;
  Memory from{};
  Memory to{};
  /// The kernel of a launch that failed, or the call that a gap is blamed on.
  std::optional<NameId> subject;
  std::optional<NameId> error;
  /// Of a step whose time is not its length, because tracing paused or steps overlap.
  OptionalInt time_ns;
  UnfinishedReason unended{};
  bool estimated = false;

  auto operator<=>(const Detail&) const = default;
};

/// Numbers values from 0 as they are met. The empty value is number 0, and stands for those that
/// come after `limit` others.
template <class T>
class Numbered {
 public:
  explicit Numbered(size_t limit) : limit_(limit) { number_of({}); }

  uint32_t number_of(const T& value) {
    const auto found = numbers_.lower_bound(value);
    if (found != numbers_.end() && found->first == value) return found->second;
    if (values_.size() > limit_) return 0;
    const auto added = numbers_.emplace_hint(found, value, static_cast<uint32_t>(values_.size()));
    values_.push_back(&added->first);
    return added->second;
  }

  const T& operator[](uint32_t number) const { return *values_[number]; }
  const std::vector<const T*>& all() const { return values_; }

 private:
  size_t limit_;
  std::map<T, uint32_t> numbers_;
  std::vector<const T*> values_;
};

/// What many blocks have in common, so that the page holds it once.
struct Look {
  NameId label{};
  OriginId origin = Origins::none;
  /// In the tracks' details.
  uint32_t detail = 0;
  /// For a gap: in the picture's blames.
  uint32_t blame = 0;

  auto operator<=>(const Look&) const = default;
};

}  // namespace gpuprofile::tool::html
