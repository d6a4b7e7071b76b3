// Divides whole numbers in proportion to weights, so that the parts add up exactly.
#pragma once

#include <cstdint>

#include "text/units.h"

namespace gpuprofile::tool {

/// With all weights laid end to end, one of them reaches from `from` to `to` of `whole`.
struct Portion {
  Total from = 0;
  Total to = 1;
  Total whole = 1;

  /// The empty portion before the first weight.
  static Portion start_of(Total whole) { return {0, 0, whole}; }
  Portion next(Total weight) const { return {to, to + weight, whole}; }

  /// 0 if there are no weights. No number may be negative.
  Total of(Total amount) const { return up_to(to, amount) - up_to(from, amount); }

 private:
  Total up_to(Total part, Total amount) const {
    Total all = whole;
    // So that the products below cannot overflow.
    for (; all > INT64_MAX; all /= 2) part /= 2;
    return all > 0 ? (amount / all * part) + (amount % all * part / all) : 0;
  }
};

}  // namespace gpuprofile::tool
