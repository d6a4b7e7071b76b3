// Sorts steps into kinds, such as training and validation, by the kernels that take their time.
#pragma once

#include <algorithm>
#include <vector>

#include "model/names.h"
#include "text/units.h"

namespace gpuprofile::tool {

class StepKinds {
 public:
  static constexpr size_t max_kinds = 64;

  /// The first kind that the step is like, or a new one. `max_kinds` if there is no room for that.
  size_t kind_of(const NameMap<Total>& step_ns) {
    const auto is_like = [&](const NameMap<Total>& first) {
      return mostly_within(step_ns, first) && mostly_within(first, step_ns);
    };
    const auto kind = static_cast<size_t>(std::ranges::find_if(firsts_, is_like) - firsts_.begin());
    if (kind == firsts_.size() && kind < max_kinds) firsts_.push_back(step_ns);
    return kind;
  }

 private:
  /// Whether two thirds of one step's time go to names that the other has too.
  static bool mostly_within(const NameMap<Total>& one, const NameMap<Total>& other) {
    Total all_ns = 0;
    Total shared_ns = 0;
    for (const auto& [name, ns] : one) {
      all_ns += ns;
      shared_ns += other.find(name) != nullptr ? ns : 0;
    }
    return 3 * shared_ns >= 2 * all_ns;
  }

  /// The first step of each kind.
  std::vector<NameMap<Total>> firsts_;
};

}  // namespace gpuprofile::tool
