// An origin is what the program did and the stack from which it did it. Figures are added up by
// origin while the logs are read, and only at the end is each origin looked up as a line of code.
#pragma once

#include <cstdint>

#include "model/names.h"
#include "record/records.h"

namespace gpuprofile::tool {

/// A hash, so that what is sorted by it does not depend on the order of the lines.
enum OriginId : uint32_t {};

struct Origin {
  /// The kernel, copy or call. Null for a host sample.
  const Name* name = nullptr;
  /// The id that the log gives the stack, if one was taken.
  OptionalInt stack;

  bool is_host_sample() const { return name == nullptr && stack; }
  std::string_view symbol() const { return name != nullptr ? name->symbol : std::string_view(); }
};

class Origins {
 public:
  /// It has neither a name nor a stack.
  static constexpr OriginId none{};
  /// Past this many, a new stack counts as none.
  static constexpr size_t max_origins = 500'000;

  Origins() { origins_[none] = {}; }

  OriginId intern(const Name* name, const OptionalInt& stack) {
    const uint64_t mixed = static_cast<uint64_t>(stack.value_or(0)) * 0xBF58'476D'1CE4'E5B9;
    for (auto id = static_cast<uint32_t>(mixed >> 32U) + (name != nullptr ? name->id : 0U);; ++id) {
      const Origin* found = origins_.find(OriginId{id});
      if (found == nullptr) return insert(OriginId{id}, {name, stack});
      if (found->name == name && found->stack == stack) return OriginId{id};
    }
  }

  const Origin& operator[](OriginId id) const { return *origins_.find(id); }
  bool overflowed() const { return overflowed_; }

 private:
  OriginId insert(OriginId id, const Origin& origin) {
    if (origin.stack && origins_.size() >= max_origins) {
      overflowed_ = true;
      return intern(origin.name, std::nullopt);
    }
    origins_[id] = origin;
    return id;
  }

  IdMap<OriginId, Origin> origins_;
  bool overflowed_ = false;
};

}  // namespace gpuprofile::tool
